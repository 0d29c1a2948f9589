import type { ReactNode } from 'react';
import type { Evidence } from '../../../sdk/index.js';
import { Badge } from '../../ui/badge.js';
import { Code, Fold } from '../../ui/code.js';
import { Facts } from '../../ui/facts.js';
import { count, duration, sentence } from '../../ui/format.js';
import { Markdown } from '../../ui/markdown.js';
import { Notice } from '../../ui/notice.js';
import { Card } from '../../ui/page.js';

type GateRound = Evidence['rounds'][number];
type Validation = GateRound['validation'];

const SCAN_TONES = { clean: 'good', found: 'warning', not_run: 'neutral' } as const;
const TESTS_NAMED = 8;

function Findings({ of }: { of: Validation['findings'] }): ReactNode {
  return of.map(({ path, message }, index) => (
    <div key={index} className="finding">
      {path && <code>{path}</code>}
      <Markdown text={message} />
    </div>
  ));
}

function Check({ check }: { check: Validation['checks'][number] }): ReactNode {
  const { name, command, passed, reason, tests, output, isolation, ran_on, duration_ms, exit_code } = check;
  const title = (
    <>
      <Badge tone={passed ? 'good' : 'bad'}>{passed ? 'Passed' : 'Failed'}</Badge>
      <span className="clip grow">{name}</span>
      <span className="muted small">
        {tests ? `${count(tests.passed, 'test')} passed` : `Exit ${exit_code ?? 'unknown'}`}
      </span>
    </>
  );
  return (
    <Fold title={title} open={!passed}>
      {reason && <p>{reason}</p>}
      <Facts
        of={{
          Command: <code>{command.join(' ')}</code>,
          Tests: tests && `${tests.passed} passed, ${tests.failed} failed, ${tests.skipped} skipped`,
          Isolation: isolation,
          'Reported by': ran_on && `The runner ${ran_on.runner}. Muster did not see it run.`,
          Took: duration(duration_ms),
        }}
      />
      {output && <Code text={output} />}
    </Fold>
  );
}

function Scans({ of }: { of: Validation['scans'] }): ReactNode {
  return of.map(({ name, status, detail, findings }) => (
    <Fold
      key={name}
      title={
        <>
          <Badge tone={SCAN_TONES[status]}>{sentence(status)}</Badge>
          {sentence(name)}
        </>
      }
    >
      <p className="muted">{detail}</p>
      <Findings of={findings} />
    </Fold>
  ));
}

function someOf(names: readonly string[]): string {
  const more = names.length - TESTS_NAMED;
  return names.slice(0, TESTS_NAMED).join('\n') + (more > 0 ? `\nand ${more} more` : '');
}

function Review({ review }: { review: GateRound['review'] }): ReactNode {
  if (!review)
    return (
      <Card title="Review">
        <p className="muted">These files have not been reviewed.</p>
      </Card>
    );
  const { verdict, reviewer, model, findings, abridged = [], verdict_only, scans = [] } = review;
  const badge =
    verdict === 'approve' ? (
      <Badge tone="good">Approved</Badge>
    ) : (
      <Badge tone="warning">Changes requested</Badge>
    );
  return (
    <Card title="Review" actions={badge}>
      <p className="muted">
        By the agent {reviewer}, on {model}
        {review.reused && ', in an earlier task with exactly these files'}.{' '}
        {verdict_only ? 'It was asked only for a verdict.' : `${count(findings.length, 'finding')}.`}
      </p>
      <Findings of={findings} />
      {abridged.length > 0 && (
        <Notice tone="warning">It was shown only part of {abridged.join(', ')}.</Notice>
      )}
      <Scans of={scans} />
    </Card>
  );
}

/** What the checks, the scans and the reviewer made of one version of the files. */
export function Round({ round: { verified, validation, review } }: { round: GateRound }): ReactNode {
  const { checks, findings, scans, tests, unproven } = validation;
  const badge =
    checks.length === 0 && verified ? (
      <Badge>None ran</Badge>
    ) : (
      <Badge tone={verified ? 'good' : 'bad'}>{verified ? 'Passed' : 'Failed'}</Badge>
    );
  return (
    <div className="columns">
      <Card title="Checks" actions={badge}>
        {checks.map((check, index) => (
          <Check key={index} check={check} />
        ))}
        <Scans of={scans} />
        <Findings of={findings} />
        {unproven && <Notice tone="warning">No test shows the change: they pass without it too.</Notice>}
        <Facts
          of={{
            'Now passing': someOf(tests.turned_green),
            'Allowed to fail': someOf(tests.waived),
            'Protected, but edited': someOf(tests.edited),
          }}
        />
      </Card>
      <Review review={review} />
    </div>
  );
}
