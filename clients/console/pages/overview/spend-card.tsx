import type { ReactNode } from 'react';
import type { SpendReport } from '../../../sdk/index.js';
import { REFRESH_MS, useRead } from '../../api/queries.js';
import { ChoiceFilter, useChoice } from '../../ui/filters.js';
import { compact, costOf, number, sentence, tokensOf } from '../../ui/format.js';
import { TaskLink } from '../../ui/links.js';
import { Loaded } from '../../ui/loaded.js';
import { Card, Empty } from '../../ui/page.js';
import { Table, type Column } from '../../ui/table.js';

const GROUPS = ['model', 'task', 'day'] as const;
const ROWS_SHOWN = 10;
/** Spend by task comes in pages of about this many, and all are needed to find the dearest. */
const ITEMS_A_REQUEST = 500;

export function SpendCard(): ReactNode {
  const by = useChoice('by', GROUPS) ?? 'agent';
  const query = useRead(['spend', by], (muster, options) => muster.getSpend({ by }, options), {
    everyMs: REFRESH_MS.slow,
    weightOf: ({ items }) => Math.ceil(items.length / ITEMS_A_REQUEST),
  });
  const columns: Column<SpendReport['items'][number]>[] = [
    {
      title: sentence(by),
      looks: ['main'],
      cell: ({ key }) => (by === 'task' ? <TaskLink id={key} /> : key),
    },
    { title: 'Calls', looks: ['number', 'extra'], cell: ({ usage }) => number(usage.calls) },
    { title: 'Tokens', looks: ['number'], cell: ({ usage }) => compact(tokensOf(usage)) },
    { title: 'Cost', looks: ['number'], cell: ({ usage }) => costOf(usage) },
  ];
  const choice = (
    <ChoiceFilter
      name="by"
      label="Group by"
      otherwise="By agent"
      choices={GROUPS}
      describe={(group) => `By ${group}`}
    />
  );
  return (
    <Card title="Top spend this month" actions={choice} flush>
      <Loaded query={query}>
        {({ items }) => {
          const dearest = items.toSorted(
            ({ usage: a }, { usage: b }) => b.cost_usd - a.cost_usd || tokensOf(b) - tokensOf(a),
          );
          return items.length > 0 ? (
            <Table label="Spend" columns={columns} rows={dearest.slice(0, ROWS_SHOWN)} />
          ) : (
            <Empty title="Nothing has been spent" />
          );
        }}
      </Loaded>
    </Card>
  );
}
