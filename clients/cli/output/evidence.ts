import type { Assurance } from '../../../shared/domain/evidence.js';
import type { Manifest } from '../../../shared/packages/manifest.js';
import { describeChange } from './change.js';
import { columns, count, describeUsage, indent, shorten } from './format.js';

export const ASSURANCES: Readonly<Record<Assurance, string>> = {
  user_checks: "it passed the user's checks, and review",
  agent_checks: 'it passed the tests among its files, which its agents may have written, and review',
  review_only: 'it was reviewed, and no test proves the change',
  overridden: 'a person overrode the gate',
};

function describeCheck({ passed, tests }: Manifest['checks'][number]): string {
  if (!passed) return 'FAILED';
  return tests ? `${count(tests.passed, 'test')} passed` : 'exit 0';
}

function describePlace({ ran_on }: { readonly ran_on?: { readonly runner: string } | undefined }): string {
  return ran_on ? `, on the runner "${ran_on.runner}"` : '';
}

function describeReview(review: Manifest['review']): string {
  if (!review) return 'none';
  const { verdict, reviewer, model, ran_on, reused } = review;
  return [
    `${verdict === 'approve' ? 'approved' : 'NOT approved'} by ${reviewer} on ${model}`,
    ran_on ? `, isolated by ${ran_on.isolation}` : '',
    describePlace(review),
    reused ? ', in an earlier task with the same files' : '',
  ].join('');
}

/** What a verified package holds, and why it was released. */
export function describeEvidence(name: string, manifest: Manifest): string {
  const { goal, assurance, files, checks, review, override, authors, models, usage } = manifest;
  const rows = columns([
    ['Goal', shorten(goal, 100)],
    ['Files', `${files.length}: ${shorten(files.map(({ path }) => path).join(', '), 100)}`],
    ['Assurance', `${assurance}: ${ASSURANCES[assurance]}`],
    ...(override ? [['Override', shorten(override.reason, 100)]] : []),
    ...checks.map((check) => [
      'Check',
      `${check.command.join(' ')}: ${describeCheck(check)}, isolated by ${check.isolation}${describePlace(check)}`,
    ]),
    ['Review', `${describeReview(review)}; written by ${authors.join(', ') || 'nobody'}`],
    ['Models', `${models.join(', ')} (${describeUsage(usage)})`],
  ]);
  rows.push(...describeChange(manifest).map(({ text }) => text));
  return `Verified ${name}: its files match its manifest, and the evidence is for those files.\n${indent(rows.join('\n'))}`;
}
