import type { ReactNode } from 'react';
import type { MusterClient, RequestOptions, TaskEvent } from '../../../sdk/index.js';
import { useRead } from '../../api/queries.js';
import { Badge } from '../../ui/badge.js';
import { SearchFilter, useParam } from '../../ui/filters.js';
import { Loaded } from '../../ui/loaded.js';
import { Table, type Column } from '../../ui/table.js';
import { Clock } from '../../ui/time.js';
import { detailOf, subtaskOf, toneOf, type Happening } from './event-text.js';
import type { TabProps } from './tab.js';

/** Newest first. Only those after the known ones are fetched. */
async function readEvents(
  muster: MusterClient,
  id: string,
  options: RequestOptions,
  known: TaskEvent[] = [],
): Promise<TaskEvent[]> {
  for (;;) {
    const { items, next_cursor } = await muster.listEvents(id, { after: known[0]?.seq ?? 0 }, options);
    known = items.toReversed().concat(known);
    if (next_cursor === null) return known;
  }
}

export const EVENT_COLUMNS: Readonly<Record<'type' | 'detail', Column<Happening>>> = {
  type: { title: 'Event', cell: ({ type }) => <Badge tone={toneOf(type)}>{type}</Badge> },
  detail: {
    title: 'Detail',
    looks: ['main', 'extra'],
    cell: (event) => <span title={detailOf(event)}>{detailOf(event)}</span>,
  },
};

export function EventsTab({ task: { id }, select }: TabProps): ReactNode {
  const query = useRead<TaskEvent[]>(['task', id, 'events'], (muster, options, last) =>
    readEvents(muster, id, options, last),
  );
  const search = useParam('search')[0]?.toLowerCase();
  const isWanted = (event: TaskEvent): boolean =>
    !search || `${event.type} ${subtaskOf(event) ?? ''} ${detailOf(event)}`.toLowerCase().includes(search);
  const columns: Column<TaskEvent>[] = [
    { title: 'No.', looks: ['number', 'extra'], cell: ({ seq }) => seq },
    { title: 'Time', cell: ({ at }) => <Clock at={at} /> },
    EVENT_COLUMNS.type,
    {
      title: 'Subtask',
      cell: (event) =>
        subtaskOf(event) && (
          <button className="link" onClick={() => select(subtaskOf(event))}>
            {subtaskOf(event)}
          </button>
        ),
    },
    EVENT_COLUMNS.detail,
  ];
  return (
    <div className="card filling">
      <div className="card-head">
        <SearchFilter label="Search events" />
      </div>
      <Loaded query={query}>
        {(events) => (
          <Table
            isLong
            label="Events"
            columns={columns}
            rows={events.filter(isWanted)}
            keyOf={({ seq }) => seq}
          />
        )}
      </Loaded>
    </div>
  );
}
