import type { ReactNode } from 'react';
import type { Firing } from '../../../sdk/index.js';
import { Badge } from '../../ui/badge.js';
import { sentence } from '../../ui/format.js';
import { TaskLink } from '../../ui/links.js';
import { Card, Empty } from '../../ui/page.js';
import { Table, type Column } from '../../ui/table.js';
import { Ago } from '../../ui/time.js';

const TONES = { starting: 'info', started: 'good', skipped: 'neutral', failed: 'bad' } as const;

export function FiringBadge({ firing: { status } }: { firing: Firing }): ReactNode {
  return <Badge tone={TONES[status]}>{sentence(status)}</Badge>;
}

const COLUMNS: readonly Column<Firing>[] = [
  { title: 'When', cell: ({ at }) => <Ago at={at} /> },
  { title: 'Cause', looks: ['extra'], cell: ({ cause, event }) => event?.type ?? sentence(cause) },
  { title: 'Outcome', cell: (firing) => <FiringBadge firing={firing} /> },
  {
    title: 'Task',
    looks: ['main', 'prose'],
    cell: ({ task_id, reason }) => reason ?? (task_id && <TaskLink id={task_id} />),
  },
];

export function Firings({ of }: { of: readonly Firing[] }): ReactNode {
  return (
    <Card title="Latest firings" flush>
      {of.length > 0 ? (
        <Table label="Firings" columns={COLUMNS} rows={of} keyOf={({ id }) => id} />
      ) : (
        <Empty title="It has not fired yet" />
      )}
    </Card>
  );
}
