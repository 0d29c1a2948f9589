import { useMemo, type ReactNode } from 'react';
import type { Subtask } from '../../../sdk/index.js';
import { duration, sentence } from '../../ui/format.js';
import { criticalPath } from '../graph/critical-path.js';
import type { Step } from '../graph/graph-node.js';
import { Graph } from '../graph/graph.js';
import type { TabProps } from './tab.js';

function noteOf({ status, started_at, finished_at, cache }: Subtask): string {
  if (cache?.status === 'hit') return 'Cached';
  const isTimed = status === 'completed' && started_at && finished_at;
  return isTimed ? duration(Date.parse(finished_at) - Date.parse(started_at)) : sentence(status);
}

/** The plan does not depend on the step that wrote it, but it did have to wait for it. */
export function withPlanner(subtasks: readonly Subtask[]): readonly Subtask[] {
  const opening = subtasks.slice(0, 2).findLast(({ kind }) => kind === 'plan' || kind === 'baseline');
  const isRoot = ({ kind, depends_on }: Subtask): boolean =>
    (kind === 'work' || kind === 'flow') && depends_on.length === 0;
  return subtasks.map((one) => (opening && isRoot(one) ? { ...one, depends_on: [opening.id] } : one));
}

function stepOf(subtask: Subtask): Step {
  const { id, status, agent, parent, depends_on } = subtask;
  return {
    id,
    status,
    agent,
    after: parent ? [...new Set([parent, ...depends_on])] : depends_on,
    note: noteOf(subtask),
  };
}

export function GraphTab({ task, selected, select }: TabProps): ReactNode {
  const { steps, critical } = useMemo(() => {
    const subtasks = withPlanner(task.subtasks);
    return { steps: subtasks.map(stepOf), critical: criticalPath(subtasks) };
  }, [task.subtasks]);
  return <Graph steps={steps} critical={critical} selected={selected} onSelect={select} />;
}
