import { CalendarClock } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Schedule } from '../../../sdk/index.js';
import { REFRESH_MS, usePages } from '../../api/queries.js';
import { Badge } from '../../ui/badge.js';
import { firstLine } from '../../ui/format.js';
import { pathOf } from '../../ui/links.js';
import { Paged } from '../../ui/loaded.js';
import { Card, Empty, Page } from '../../ui/page.js';
import { Table, type Column } from '../../ui/table.js';
import { Ago } from '../../ui/time.js';
import { NewDefinition } from '../definitions/definition-page.js';
import { FiringBadge } from './firings.js';

function Next({ paused, next_firings: [next] }: Schedule): ReactNode {
  if (paused) return <Badge tone="warning">Paused</Badge>;
  return next ? <Ago at={next} /> : 'On an event';
}

const COLUMNS: readonly Column<Schedule>[] = [
  { title: 'Schedule', cell: ({ name }) => <Link href={pathOf('schedules', name)}>{name}</Link> },
  {
    title: 'Starts',
    looks: ['main', 'extra'],
    cell: ({ definition: { workflow, goal = '' } }) => workflow ?? firstLine(goal),
  },
  {
    title: 'When',
    looks: ['extra'],
    cell: ({ definition: { cron, time_zone = 'UTC', on } }) => (
      <code>{cron ? `${cron} ${time_zone}` : on?.types.join(', ')}</code>
    ),
  },
  { title: 'Next', cell: Next },
  { title: 'Last', cell: ({ firings: [last] }) => last && <FiringBadge firing={last} /> },
];

export function ScheduleList(): ReactNode {
  const schedules = usePages(
    ['schedule-list'],
    (muster, cursor, options) => muster.listSchedules({ cursor }, options),
    { everyMs: REFRESH_MS.calm },
  );
  return (
    <Page title="Schedules" actions={<NewDefinition section="schedules" noun="schedule" needs="operator" />}>
      <Card flush>
        <Paged
          query={schedules}
          empty={
            <Empty
              icon={CalendarClock}
              title="No schedules"
              text="A schedule starts a workflow or a goal at set times, or when an event happens."
            />
          }
        >
          {(rows) => <Table label="Schedules" columns={COLUMNS} rows={rows} keyOf={({ name }) => name} />}
        </Paged>
      </Card>
    </Page>
  );
}
