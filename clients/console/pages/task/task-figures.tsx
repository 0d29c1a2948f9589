import type { ReactNode } from 'react';
import type { Task } from '../../../sdk/index.js';
import { Figures, Meter } from '../../ui/facts.js';
import { compact, costOf, count, dollars, duration, number, tokensOf } from '../../ui/format.js';
import { Elapsed } from '../../ui/time.js';

const of = (whole: string): ReactNode => <small> of {whole}</small>;

export function TaskFigures({ task }: { task: Task }): ReactNode {
  const { subtasks, usage, budget } = task;
  // What was skipped behind a failure is still to be done.
  const hasFailure = subtasks.some(({ status }) => status === 'failed' || status === 'cancelled');
  const wanted = subtasks.filter(({ status }) => hasFailure || status !== 'skipped').length;
  const done = subtasks.filter(({ status }) => status === 'completed').length;
  const tokens = tokensOf(usage);
  return (
    <Figures
      of={{
        Subtasks: (
          <Meter share={done / (wanted || 1)}>
            {number(done)}
            {of(number(wanted))}
          </Meter>
        ),
        Time: (
          <>
            <Elapsed from={task.created_at} to={task.finished_at} />
            {task.seconds_to_finish !== null && (
              <small className="below">About {duration(task.seconds_to_finish * 1_000)} to go</small>
            )}
          </>
        ),
        Tokens: budget.max_tokens ? (
          <Meter warns share={tokens / budget.max_tokens}>
            {compact(tokens)}
            {of(compact(budget.max_tokens))}
          </Meter>
        ) : (
          compact(tokens)
        ),
        Cost: budget.max_usd ? (
          <Meter warns share={usage.cost_usd / budget.max_usd}>
            {costOf(usage)}
            {of(dollars(budget.max_usd))}
          </Meter>
        ) : (
          costOf(usage)
        ),
        'Saved by caches': task.cache_saved.hits > 0 && (
          <>
            {count(task.cache_saved.hits, 'hit')}
            <small> {compact(task.cache_saved.tokens)} tokens</small>
          </>
        ),
      }}
    />
  );
}
