import { useMemo, type CSSProperties, type ReactNode } from 'react';
import { isFinished, type Subtask } from '../../../sdk/index.js';
import { STATUSES } from '../../ui/badge.js';
import { duration } from '../../ui/format.js';
import { Table, type Column } from '../../ui/table.js';
import { useNow } from '../../ui/time.js';
import { criticalPath, withOpening } from '../graph/critical-path.js';
import { SubtaskButton } from './subtask-button.js';
import type { TabProps } from './tab.js';

/** Times are in milliseconds from the task's start. */
interface Row {
  readonly subtask: Subtask;
  /** When its dependencies had all ended. */
  readonly ready: number;
  readonly start: number | null;
  readonly end: number | null;
  readonly isCritical: boolean;
}

const TICKS = [0, 0.25, 0.5, 0.75, 1];

function rowsOf(subtasks: readonly Subtask[], zero: string): Row[] {
  const since = (time: string | null): number | null => (time ? Date.parse(time) - Date.parse(zero) : null);
  const ends = new Map(subtasks.map(({ id, finished_at }) => [id, since(finished_at) ?? 0]));
  const critical = new Set(criticalPath(subtasks));
  return subtasks
    .map((subtask) => ({
      subtask,
      ready: subtask.depends_on.reduce(
        (last, id) => Math.max(last, ends.get(id) ?? 0),
        since(subtask.created_at) ?? 0,
      ),
      start: since(subtask.started_at),
      end: since(subtask.finished_at),
      isCritical: critical.has(subtask.id),
    }))
    .sort((a, b) => (a.start ?? Number.MAX_VALUE) - (b.start ?? Number.MAX_VALUE));
}

function Bar({
  row: { subtask, ready, start, end, isCritical },
  span,
}: {
  row: Row;
  span: number;
}): ReactNode {
  if (start === null) return null;
  const from = (a: number, b: number): CSSProperties => ({
    left: `${(a / span) * 100}%`,
    width: `${(Math.max(b - a, 0) / span) * 100}%`,
  });
  const label = `Began at ${duration(start)}${isCritical ? ', on the critical path' : ''}`;
  return (
    <div className="track" role="img" aria-label={label} title={label}>
      <span className="wait" style={from(ready, start)} />
      <span
        className="bar"
        data-tone={STATUSES[subtask.status].tone}
        data-critical={isCritical}
        style={from(start, end ?? span)}
      />
    </div>
  );
}

export function TimelineTab({ task, selected, select }: TabProps): ReactNode {
  const now = useNow(isFinished(task) ? null : 500);
  const rows = useMemo(
    () => rowsOf(withOpening(task.subtasks), task.created_at),
    [task.subtasks, task.created_at],
  );
  // It ends with the work, so that a long wait for a person does not squeeze that into a corner.
  const elapsed = now - Date.parse(task.created_at);
  const span = rows.reduce(
    (last, { start, end }) => (start === null ? last : Math.max(last, start, end ?? elapsed)),
    1,
  );

  const columns: Column<Row>[] = [
    { title: 'Subtask', cell: ({ subtask }) => <SubtaskButton subtask={subtask} select={select} /> },
    {
      title: 'Took',
      looks: ['number'],
      cell: ({ start, end }) => start !== null && duration((end ?? span) - start),
    },
    {
      title: 'When it ran',
      looks: ['main'],
      head: (
        <div className="ticks" aria-hidden>
          {TICKS.map((share) => (
            <span key={share}>{duration(share * span)}</span>
          ))}
        </div>
      ),
      cell: (row) => <Bar row={row} span={span} />,
    },
  ];
  return (
    <div className="card filling">
      <div className="card-head legend muted small">
        <span className="key critical">Critical path</span>
        <span className="key other">Other work</span>
        <span className="key wait">Waiting, or earlier attempts</span>
      </div>
      <Table
        isLong
        label="Timeline"
        columns={columns}
        rows={rows}
        keyOf={({ subtask }) => subtask.id}
        isSelected={({ subtask }) => subtask.id === selected}
      />
    </div>
  );
}
