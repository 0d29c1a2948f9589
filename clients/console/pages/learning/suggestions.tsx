import type { ReactNode } from 'react';
import type { Suggestion } from '../../../sdk/index.js';
import { Action } from '../../ui/action.js';
import { duration } from '../../ui/format.js';
import { Card } from '../../ui/page.js';
import { Entry, TaughtBy } from './lesson-parts.js';

export function Suggestions({ of }: { of: readonly Suggestion[] }): ReactNode {
  if (of.length === 0) return null;
  return (
    <Card title="History suggests" flush>
      <ul className="plain">
        {of.map(({ id, kind, subtask_id, dependency, evidence, saves_seconds, task_ids }) => (
          <Entry
            key={id}
            about={
              <>
                <span>{evidence}</span>
                <TaughtBy tasks={task_ids.map((task_id) => ({ task_id }))} />
              </>
            }
            actions={
              <Action tone="quiet" run={(muster) => muster.dismissSuggestion(id)}>
                Dismiss
              </Action>
            }
          >
            <code>{subtask_id}</code> {kind === 'missing_dependency' ? 'should' : 'need not'} wait for{' '}
            <code>{dependency}</code>
            {saves_seconds ? `, which would save about ${duration(saves_seconds * 1_000)}.` : '.'}
          </Entry>
        ))}
      </ul>
    </Card>
  );
}
