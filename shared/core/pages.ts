import { nextTurn } from '../next-turn.js';
import type { Records, StoredRecord } from '../ports/storage.js';

export interface Page<Item> {
  readonly items: Item[];
  /** The sort key to continue after, or null at the end. */
  readonly next: string | null;
}

export interface PageQuery {
  readonly after: string | undefined;
  readonly limit: number;
}

const FILTER_BATCH = 500;
/** How many records one page may leave out. It then ends early, and the next goes on from there. */
export const MAX_PASSED_OVER = 1_000;
const ROWS_AT_ONCE = 1_000;

/**
 * One page of a partition, by default from its end. A record is left out if `read` gives nothing for it,
 * so a page may be short, or even empty, and yet not the last.
 */
export async function readPage<Item>(
  records: Records,
  partition: string,
  { after, limit, descending = true }: PageQuery & { readonly descending?: boolean },
  read: (record: StoredRecord) => Promise<Item | undefined> | Item | undefined,
): Promise<Page<Item>> {
  const found: { sort: string; item: Item }[] = [];
  let cursor = after;
  let passedOver = 0;
  // One more than a page is read, so that the last page can say that it is the last.
  for (let batch = limit + 1; ; batch = Math.max(batch, FILTER_BATCH)) {
    const rows = await records.query(partition, { after: cursor, descending, limit: batch });
    const items = await Promise.all(rows.map(async (row) => ({ sort: row.sort, item: await read(row) })));
    for (const { sort, item } of items) {
      if (item === undefined) passedOver += 1;
      else found.push({ sort, item });
    }
    cursor = rows.at(batch - 1)?.sort;
    if (cursor === undefined || found.length > limit || passedOver >= MAX_PASSED_OVER) break;
  }
  const next = found.length > limit ? found[limit - 1]?.sort : cursor;
  return { items: found.slice(0, limit).map(({ item }) => item), next: next ?? null };
}

/** A partition's records in order, from beyond `after`, without holding them all. */
export async function* eachPage(
  records: Records,
  partition: string,
  after?: string,
): AsyncGenerator<StoredRecord[]> {
  for (;;) {
    const rows = await records.query(partition, { after, limit: ROWS_AT_ONCE });
    yield rows;
    after = rows.at(ROWS_AT_ONCE - 1)?.sort;
    if (after === undefined) return;
    // The local store answers without leaving the event loop, so a long read would hold up all other work.
    await nextTurn();
  }
}

export async function* eachRecord(
  records: Records,
  partition: string,
  after?: string,
): AsyncGenerator<StoredRecord> {
  for await (const rows of eachPage(records, partition, after)) yield* rows;
}
