import { Eraser } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Cache, Saved } from '../../../sdk/index.js';
import { REFRESH_MS, useRead } from '../../api/queries.js';
import { Action, DialogAction } from '../../ui/action.js';
import { Badge } from '../../ui/badge.js';
import { compact, describeBytes, dollars, duration, number, sentence } from '../../ui/format.js';
import { Loaded } from '../../ui/loaded.js';
import { Card } from '../../ui/page.js';
import { actionsColumn, Table, type Column } from '../../ui/table.js';

export function describeSaved({ tokens, cost_usd, seconds }: Saved): string {
  return [`${compact(tokens)} tokens`, cost_usd > 0 && dollars(cost_usd), duration(seconds * 1_000)]
    .filter(Boolean)
    .join(', ');
}

const COLUMNS: readonly Column<Cache['items'][number]>[] = [
  {
    title: 'Cache',
    cell: ({ kind, enabled }) => (
      <>
        {sentence(kind)} {!enabled && <Badge>Off</Badge>}
      </>
    ),
  },
  { title: 'Saved', looks: ['main', 'extra'], cell: ({ saved }) => saved.hits > 0 && describeSaved(saved) },
  { title: 'Hits', looks: ['number'], cell: ({ saved }) => number(saved.hits) },
  { title: 'Misses', looks: ['number', 'extra'], cell: ({ misses }) => number(misses) },
  {
    title: 'Entries',
    looks: ['number', 'extra'],
    cell: ({ entries }) => number(entries),
  },
  { title: 'Size', looks: ['number', 'extra'], cell: (cache) => describeBytes(cache.bytes) },
  actionsColumn(({ kind, enabled }) => (
    <>
      <Action needs="admin" tone="quiet" run={(muster) => muster.setCache({ [kind]: { enabled: !enabled } })}>
        {enabled ? 'Turn off' : 'Turn on'}
      </Action>
      <DialogAction
        icon={Eraser}
        label={`Clear ${kind}`}
        tone="quiet"
        isFinal
        title={`Clear the cache of ${kind}?`}
        submitLabel="Clear it"
        submit={(muster) => muster.clearCache({ kind })}
      />
    </>
  )),
];

export function CacheCard(): ReactNode {
  const query = useRead(['cache'], (muster, options) => muster.getCache(options), {
    everyMs: REFRESH_MS.slow,
  });
  return (
    <Card title="Caches" flush>
      <Loaded query={query}>
        {({ items }) => <Table label="Caches" columns={COLUMNS} rows={items} keyOf={({ kind }) => kind} />}
      </Loaded>
    </Card>
  );
}
