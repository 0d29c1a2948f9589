import { useMemo, type ReactNode } from 'react';
import type { Subtask } from '../../../sdk/index.js';
import { duration, sentence } from '../../ui/format.js';
import { criticalPath, withOpening } from '../graph/critical-path.js';
import type { Step } from '../graph/graph-node.js';
import { Graph } from '../graph/graph.js';
import type { TabProps } from './tab.js';

function noteOf({ status, started_at, finished_at, cache }: Subtask): string {
  if (cache?.status === 'hit') return 'Cached';
  const isTimed = status === 'completed' && started_at && finished_at;
  return isTimed ? duration(Date.parse(finished_at) - Date.parse(started_at)) : sentence(status);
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
    const subtasks = withOpening(task.subtasks);
    return { steps: subtasks.map(stepOf), critical: criticalPath(subtasks) };
  }, [task.subtasks]);
  return <Graph steps={steps} critical={critical} selected={selected} onSelect={select} />;
}
