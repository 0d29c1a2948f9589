import { Activity as ActivityIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Activity } from '../../../sdk/index.js';
import { REFRESH_MS, usePages } from '../../api/queries.js';
import { ChoiceFilter, useChoice, useParam } from '../../ui/filters.js';
import { TaskLink } from '../../ui/links.js';
import { Paged } from '../../ui/loaded.js';
import { Card, Empty, Page } from '../../ui/page.js';
import { Table, type Column } from '../../ui/table.js';
import { Ago } from '../../ui/time.js';
import { AgentFilter } from '../agents/agent-select.js';
import { subtaskOf } from '../task/event-text.js';
import { EVENT_COLUMNS } from '../task/events-tab.js';

const FAMILIES = ['task', 'subtask', 'execution', 'gate', 'escalation', 'message', 'budget', 'lock', 'chat'];

const COLUMNS: readonly Column<Activity>[] = [
  EVENT_COLUMNS.type,
  { title: 'Task', cell: (event) => <TaskLink id={event.task_id} subtask={subtaskOf(event)} /> },
  { title: 'Subtask', looks: ['extra'], cell: subtaskOf },
  { title: 'Agent', looks: ['extra'], cell: ({ agent }) => agent },
  EVENT_COLUMNS.detail,
  { title: 'When', looks: ['number'], cell: ({ at }) => <Ago at={at} /> },
];

export function ActivityPage(): ReactNode {
  const type = useChoice('type', FAMILIES);
  const [agent] = useParam('agent');
  const feed = usePages(
    ['activity', type, agent],
    (muster, cursor, options) => muster.listActivity({ type, agent, cursor }, options),
    {
      everyMs: (type ?? agent) ? REFRESH_MS.calm : REFRESH_MS.busy,
    },
  );
  return (
    <Page title="Activity" about="The work, mail and questions of every task, newest first.">
      <div className="row">
        <ChoiceFilter name="type" label="Kind of event" otherwise="Any event" choices={FAMILIES} />
        <AgentFilter />
      </div>
      <Card flush>
        <Paged query={feed} empty={<Empty icon={ActivityIcon} title="Nothing has happened" />}>
          {(rows) => (
            <Table
              label="Activity"
              columns={COLUMNS}
              rows={rows}
              keyOf={({ task_id, seq }) => `${task_id} ${seq}`}
            />
          )}
        </Paged>
      </Card>
    </Page>
  );
}
