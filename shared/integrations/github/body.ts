/** A pull request's description: the goal, and the evidence of the gate. */
import type { Manifest, Publication } from '../adapter.js';
import { block, code } from './text.js';

/** GitHub takes 65,536. */
const MAX_CHARACTERS = 60_000;
const MAX_GOAL_CHARACTERS = 4_000;
const MAX_ITEMS = 20;

const ASSURANCES: Readonly<Record<Manifest['assurance'], string>> = {
  user_checks: "It passed the user's checks, and another agent's review.",
  agent_checks: "It passed checks that its own agents wrote, and another agent's review.",
  review_only: '**No test proves this change.** Another agent reviewed it.',
  overridden: '**The gate did not pass this change.** A person released it all the same.',
};

function list(title: string, items: readonly string[]): string {
  const more = items.length > MAX_ITEMS ? [`and ${items.length - MAX_ITEMS} more`] : [];
  return items.length === 0
    ? ''
    : `### ${title}\n\n${[...items.slice(0, MAX_ITEMS), ...more].map((item) => `- ${item}`).join('\n')}`;
}

function describeCheck({ command, passed, tests, isolation }: Manifest['checks'][number]): string {
  const counts = tests ? ` (${tests.passed} passed, ${tests.failed} failed, ${tests.skipped} skipped)` : '';
  return `${code(command.join(' '))} ${passed ? 'passed' : '**failed**'}${counts}, isolated by ${code(isolation)}`;
}

function describeReview({ review, approved_by_person }: Manifest): string[] {
  const verdict = review?.verdict === 'approve' ? 'approved it' : '**asked for changes**';
  return [
    review
      ? `${code(review.reviewer)}, on ${code(review.model)}, ${verdict}`
      : '**These files were not reviewed**',
    ...(approved_by_person ? ['A person approved its release'] : []),
    ...(review?.findings ?? []).map(({ path, message }) => code(path ? `${path}: ${message}` : message, 500)),
  ];
}

/** `reference` is Muster's own line about the issue, and the only one that GitHub may act on. */
export function bodyOf(
  { task, manifest, change }: Pick<Publication, 'task' | 'manifest' | 'change'>,
  reference: string,
): string {
  const { assurance, checks, tests, scans, override, usage } = manifest;
  const codes = (texts: readonly string[]): string[] => texts.map((text) => code(text));
  const sections = [
    reference,
    `Muster's agents wrote this change. ${ASSURANCES[assurance]}`,
    override ? block(override.reason, 1_000) : '',
    list('Record', [
      `Task ${code(task.id)}, with the assurance ${code(assurance)}`,
      `Checked on ${code(change.commit ?? '')}, as the files ${code(manifest.files_sha256)}`,
      `${usage.input_tokens + usage.output_tokens} tokens of ${code(manifest.models.join(', '))}`,
    ]),
    list('Checks', checks.map(describeCheck)),
    list('Protected files that were changed', codes(tests.edited)),
    list('Tests that failed before, and still do', codes(tests.waived)),
    list('Tests that failed before, and now pass', codes(tests.turned_green)),
    list('Review', describeReview(manifest)),
    list(
      'Scans',
      scans.map(({ name, status }) => `${code(name)}: ${status.replace('_', ' ')}`),
    ),
    `### Goal\n\n${block(task.goal, MAX_GOAL_CHARACTERS)}`,
  ].filter(Boolean);
  // Only whole sections are dropped, so that no fence is left open.
  const fitting = sections.filter(
    (_, index) => sections.slice(0, index + 1).join('\n\n').length <= MAX_CHARACTERS,
  );
  const note = fitting.length < sections.length ? ["The rest is in the package's manifest."] : [];
  return [...fitting, ...note].join('\n\n');
}
