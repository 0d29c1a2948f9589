import type { ReactNode } from 'react';
import type { Subtask } from '../../../sdk/index.js';
import { STATUSES, StatusBadge } from '../../ui/badge.js';
import { ChoiceFilter, SearchFilter, useParam } from '../../ui/filters.js';
import { compact, dollars } from '../../ui/format.js';
import { Empty } from '../../ui/page.js';
import { Table, type Column } from '../../ui/table.js';
import { Clock, Elapsed } from '../../ui/time.js';
import { EditPlanAction, hasPlanToEdit } from './edit-plan.js';
import { SubtaskButton } from './subtask-button.js';
import type { TabProps } from './tab.js';

const SUBTASK_STATUSES = Object.keys(STATUSES).filter(
  (status) => status !== 'planning' && status !== 'paused',
);

export const costOfSubtask = ({ cost_usd }: Subtask): string =>
  cost_usd === null ? 'No price' : dollars(cost_usd);

function msTaken({ started_at, finished_at }: Subtask): number {
  return started_at
    ? (finished_at ? Date.parse(finished_at) : Number.MAX_SAFE_INTEGER) - Date.parse(started_at)
    : 0;
}

const FIGURE = ['number', 'extra'] as const;
const COLUMNS: readonly Column<Subtask>[] = [
  { title: 'Status', cell: ({ status }) => <StatusBadge status={status} />, sortBy: ({ status }) => status },
  { title: 'Agent', looks: ['extra'], cell: ({ agent }) => agent, sortBy: ({ agent }) => agent },
  { title: 'Model', looks: ['extra'], cell: ({ model }) => model, sortBy: ({ model }) => model ?? '' },
  {
    title: 'Retries',
    looks: FIGURE,
    cell: ({ retry_count }) => retry_count,
    sortBy: ({ retry_count }) => retry_count,
  },
  { title: 'Priority', looks: FIGURE, cell: ({ priority }) => priority, sortBy: ({ priority }) => priority },
  {
    title: 'Started',
    looks: FIGURE,
    cell: ({ started_at }) => started_at && <Clock at={started_at} />,
    sortBy: ({ started_at }) => started_at ?? '',
  },
  {
    title: 'Took',
    looks: ['number'],
    cell: (one) => <Elapsed from={one.started_at} to={one.finished_at} />,
    sortBy: msTaken,
  },
  { title: 'Tokens', looks: FIGURE, cell: ({ tokens }) => compact(tokens), sortBy: ({ tokens }) => tokens },
  { title: 'Cost', looks: FIGURE, cell: costOfSubtask, sortBy: ({ cost_usd }) => cost_usd ?? 0 },
];

export function SubtasksTab({ task, selected, select }: TabProps): ReactNode {
  const [status] = useParam('status');
  const [search = ''] = useParam('search');
  const rows = task.subtasks.filter(
    (one) =>
      one.status === (status ?? one.status) &&
      `${one.id} ${one.agent}`.toLowerCase().includes(search.toLowerCase()),
  );
  const name: Column<Subtask> = {
    title: 'Subtask',
    cell: (subtask) => <SubtaskButton subtask={subtask} select={select} />,
    sortBy: ({ id }) => id,
  };
  return (
    <div className="card filling">
      <div className="card-head">
        <SearchFilter label="Search subtasks" />
        <ChoiceFilter name="status" label="Status" otherwise="Any status" choices={SUBTASK_STATUSES} />
        <span className="grow" />
        {hasPlanToEdit(task) && <EditPlanAction task={task} />}
      </div>
      {rows.length === 0 ? (
        <Empty title="No subtask matches" />
      ) : (
        <Table
          isLong
          label="Subtasks"
          columns={[name, ...COLUMNS]}
          rows={rows}
          keyOf={({ id }) => id}
          isSelected={({ id }) => id === selected}
        />
      )}
    </div>
  );
}
