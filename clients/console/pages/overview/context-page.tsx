import type { ReactNode } from 'react';
import type { Lock } from '../../../sdk/index.js';
import { REFRESH_MS, usePages } from '../../api/queries.js';
import { Badge } from '../../ui/badge.js';
import { TaskLink } from '../../ui/links.js';
import { Paged } from '../../ui/loaded.js';
import { Card, Empty, Page } from '../../ui/page.js';
import { Table, type Column } from '../../ui/table.js';
import { Ago } from '../../ui/time.js';
import { ContextCard } from './context-card.js';

const COLUMNS: readonly Column<Lock>[] = [
  { title: 'Repository', looks: ['extra'], cell: ({ repository }) => repository },
  { title: 'Paths', looks: ['main'], cell: ({ patterns }) => <code>{patterns.join(', ')}</code> },
  {
    title: 'Subtask',
    cell: ({ task_id, subtask_id }) => (
      <TaskLink id={task_id} subtask={subtask_id}>
        {subtask_id}
      </TaskLink>
    ),
  },
  {
    title: 'State',
    cell: ({ held }) => <Badge tone={held ? 'info' : 'warning'}>{held ? 'Held' : 'Waiting'}</Badge>,
  },
  { title: 'Since', looks: ['number', 'extra'], cell: ({ since }) => <Ago at={since} /> },
];

export function ContextPage(): ReactNode {
  const locks = usePages(['locks'], (muster, _, options) => muster.listLocks({}, options), {
    everyMs: REFRESH_MS.calm,
  });
  return (
    <Page title="Context and locks">
      <ContextCard />
      <Card title="Locks" flush>
        <Paged
          query={locks}
          empty={
            <Empty
              title="No paths are claimed"
              text="Tasks on one repository take turns with the paths that their subtasks claim."
            />
          }
        >
          {(rows) => <Table label="Locks" columns={COLUMNS} rows={rows} />}
        </Paged>
      </Card>
    </Page>
  );
}
