import { useEffect, useRef, type ReactNode } from 'react';
import type { Execution, MusterClient, RequestOptions, Task } from '../../../sdk/index.js';
import { useRead } from '../../api/queries.js';
import { StatusBadge } from '../../ui/badge.js';
import { Figures } from '../../ui/facts.js';
import { costOf, firstLine, number } from '../../ui/format.js';
import { pathOf } from '../../ui/links.js';
import { Loaded } from '../../ui/loaded.js';
import { Empty, Page, Tabs } from '../../ui/page.js';
import { Elapsed } from '../../ui/time.js';
import { StepView } from './step.js';

/** Not every step is an event, so a running execution is also asked this often. */
const LIVE_MS = 700;
const NEAR_END_PX = 120;

const isInFlight = (step: Execution['steps'][number]): boolean =>
  step.type === 'model_call' && step.finish === 'in_flight';

/** A step never changes once it has ended, so those are not fetched again. */
async function readOn(
  muster: MusterClient,
  taskId: string,
  id: string,
  options: RequestOptions,
  last?: Execution,
): Promise<Execution> {
  const open = last?.steps.findIndex(isInFlight) ?? -1;
  const kept = last?.steps.slice(0, open < 0 ? undefined : open) ?? [];
  const execution = await muster.getExecution(taskId, id, { skip: kept.length }, options);
  return { ...execution, steps: [...kept, ...execution.steps] };
}

function Attempts({ task, execution }: { task: Task; execution: Execution }): ReactNode {
  const { subtask_id } = execution;
  const { data } = useRead(['task', task.id, 'subtask', subtask_id], (muster, options) =>
    muster.getSubtask(task.id, subtask_id, options),
  );
  const tabs = (data?.executions ?? []).map(({ id }, index) => ({
    title: `Attempt ${index + 1}`,
    href: pathOf('tasks', task.id, 'executions', id),
    isCurrent: id === execution.id,
  }));
  return tabs.length > 1 && <Tabs label="Attempts" tabs={tabs} />;
}

function Steps({ steps, isLive }: { steps: Execution['steps']; isLive: boolean }): ReactNode {
  const end = useRef<HTMLDivElement>(null);
  const wasAtEnd = useRef(false);
  useEffect(() => {
    const observer = new IntersectionObserver(
      ([entry]) => (wasAtEnd.current = entry?.isIntersecting ?? false),
      {
        rootMargin: `${NEAR_END_PX}px`,
      },
    );
    if (end.current) observer.observe(end.current);
    return () => observer.disconnect();
  }, []);
  // It follows new steps only for a reader who is at the end.
  useEffect(() => {
    if (isLive && wasAtEnd.current) end.current?.scrollIntoView({ block: 'nearest' });
  }, [steps, isLive]);

  return (
    <div>
      {steps.length === 0 && (
        <Empty title={isLive ? 'Waiting for its first step' : 'It called no model and no tool'} />
      )}
      <ol className="steps plain">
        {steps.map((step, index) => (
          <StepView key={index} step={step} />
        ))}
      </ol>
      <div ref={end} />
    </div>
  );
}

export function ExecutionPage({ task, id }: { task: Task; id: string }): ReactNode {
  const subtask = task.subtasks.find(({ execution_id }) => execution_id === id);
  const isLive = subtask?.status === 'running' || subtask?.status === 'queued';
  const query = useRead<Execution>(
    ['task', task.id, 'execution', id],
    (muster, options, last) => readOn(muster, task.id, id, options, last),
    { everyMs: isLive ? LIVE_MS : undefined },
  );
  return (
    <Loaded query={query}>
      {(execution) => {
        // The execution's own usage is charged only when it reports.
        const calls = execution.steps.flatMap((step) => (step.type === 'model_call' ? [step.usage] : []));
        const sum = (key: keyof Execution['usage']): number =>
          calls.reduce((total, usage) => total + usage[key], 0);
        return (
          <Page
            title={execution.subtask_id}
            badge={subtask && <StatusBadge status={subtask.status} />}
            parent={[
              firstLine(task.goal),
              `${pathOf('tasks', task.id)}?subtask=${encodeURIComponent(execution.subtask_id)}`,
            ]}
          >
            <Figures
              of={{
                Model: execution.model,
                Time: execution.started_at && (
                  <Elapsed from={execution.started_at} to={execution.finished_at} />
                ),
                'Tokens in': number(sum('input_tokens')),
                'Of them cached': sum('cached_input_tokens') > 0 && number(sum('cached_input_tokens')),
                'Tokens out': number(sum('output_tokens')),
                Cost: costOf({ cost_usd: sum('cost_usd'), unpriced_calls: sum('unpriced_calls') }),
              }}
            />
            <Attempts task={task} execution={execution} />
            <Steps steps={execution.steps} isLive={isLive} />
          </Page>
        );
      }}
    </Loaded>
  );
}
