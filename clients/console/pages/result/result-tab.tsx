import type { ReactNode } from 'react';
import { isFinished, type Evidence, type Task } from '../../../sdk/index.js';
import { useRead } from '../../api/queries.js';
import { CopyButton, Fold } from '../../ui/code.js';
import { describeBytes } from '../../ui/format.js';
import { Loaded } from '../../ui/loaded.js';
import { Markdown } from '../../ui/markdown.js';
import { Notice } from '../../ui/notice.js';
import { Card } from '../../ui/page.js';
import type { TabProps } from '../task/tab.js';
import { Files } from './files.js';
import { Publications } from './publications.js';
import { Round } from './round.js';

type Assurance = NonNullable<Evidence['package']>['assurance'];

const ASSURANCES: Readonly<Record<Assurance, { tone: 'good' | 'warning'; title: string; text: string }>> = {
  user_checks: {
    tone: 'good',
    title: 'Proven by your checks',
    text: 'They ran and passed on exactly these files, and a second agent approved them.',
  },
  agent_checks: {
    tone: 'good',
    title: 'Proven by tests among the files',
    text: 'You gave no checks, so the agents may have written them. They ran and passed, and a second agent approved the files.',
  },
  review_only: {
    tone: 'warning',
    title: 'Reviewed, but not proven',
    text: 'A second agent approved these files. No check shows that they work.',
  },
  overridden: {
    tone: 'warning',
    title: 'Released by a person, past the gate',
    text: 'The gate did not pass these files.',
  },
};

function Verdict({
  task,
  evidence: { package: released, override },
}: {
  task: Task;
  evidence: Evidence;
}): ReactNode {
  if (!released || !task.package) {
    const unreleased = isFinished(task) ? 'Nothing was released.' : 'Nothing has been released yet.';
    const text =
      task.status === 'completed'
        ? 'This task made no package. An answer in plain text passes no gate.'
        : `${unreleased} Any files below are unproven work.`;
    return <Notice tone="info">{text}</Notice>;
  }
  const { tone, title, text } = ASSURANCES[released.assurance];
  return (
    <Notice tone={tone}>
      <p>
        <strong>{title}.</strong> {text} {override && `The reason given: ${override.reason}`}
      </p>
      <p className="small">
        Assurance <code>{released.assurance}</code> · {describeBytes(released.bytes)} · SHA-256{' '}
        <code>{released.sha256}</code>
      </p>
    </Notice>
  );
}

export function ResultTab({ task }: TabProps): ReactNode {
  const query = useRead(['task', task.id, 'evidence'], (muster, options) =>
    muster.getEvidence(task.id, options),
  );
  const { result } = task;
  return (
    <Loaded query={query}>
      {(evidence) => {
        const last = evidence.rounds.at(-1);
        return (
          <div className="stack">
            <Verdict task={task} evidence={evidence} />
            <Publications task={task} />
            {result?.output && (
              <Card title="Output" actions={<CopyButton text={result.output} label="Copy the output" />}>
                <Markdown text={result.output} />
                {result.truncated && (
                  <Notice tone="warning">It was cut at 1 MiB. Each subtask has its whole output.</Notice>
                )}
              </Card>
            )}
            <Files task={task} />
            {last && <Round round={last} />}
            {evidence.rounds.slice(0, -1).map((round, index) => (
              <Fold key={round.subtask_id} title={`Round ${index + 1}, which was sent back`}>
                <Round round={round} />
              </Fold>
            ))}
          </div>
        );
      }}
    </Loaded>
  );
}
