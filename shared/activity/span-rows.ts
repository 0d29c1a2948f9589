import { sortBeyond, spanPartitions, spanRowOf, type SpanRow } from '../core/spans.js';
import type { Records, StoredRecord } from '../ports/storage.js';

const FIRST_BATCH = 16;
const LARGEST_BATCH = 256;

interface Shard {
  readonly partition: string;
  /** Those read and not yet given, oldest first. */
  rows: StoredRecord[];
  after: string | undefined;
  /** How many to read next. Zero once there are no more. */
  batch: number;
}

const nextSort = ({ rows }: Shard): string => rows.at(-1)?.sort ?? '';

/** A project's spans that end by `topMs`, latest first, merged from its shards. */
export async function* spanRows(
  records: Records,
  project: string,
  topMs: number | undefined,
): AsyncGenerator<SpanRow> {
  const after = topMs === undefined ? undefined : sortBeyond(topMs);
  const shards = spanPartitions(project).map((partition): Shard => ({
    partition,
    rows: [],
    after,
    batch: FIRST_BATCH,
  }));

  async function refill(shard: Shard): Promise<void> {
    const { partition, after, batch } = shard;
    const rows = await records.query(partition, { after, descending: true, limit: batch });
    shard.after = rows.at(-1)?.sort;
    shard.batch = rows.length < batch ? 0 : Math.min(4 * batch, LARGEST_BATCH);
    shard.rows = rows.reverse();
  }

  await Promise.all(shards.map(refill));
  for (;;) {
    const shard = shards.reduce((latest, other) => (nextSort(other) > nextSort(latest) ? other : latest));
    const record = shard.rows.pop();
    if (!record) return;
    yield spanRowOf(record);
    if (shard.rows.length === 0 && shard.batch > 0) await refill(shard);
  }
}
