/**
 * A project's tallies over time. Whoever reads them stores the sums of what can no longer change, a page to a row,
 * so the next reader has only the last few minutes' spans to add. Any two readers would store the same.
 */
import { forEachAtOnce } from '../concurrency.js';
import { keys } from '../core/keys.js';
import { eachRecord } from '../core/pages.js';
import { decodeRecord, encodeRecord } from '../core/versions.js';
import { SETTLE_MS } from '../retention/chores.js';
import { spanTallies, type Sources, type TimedTally } from './span-tallies.js';
import { sumOf, type Tally } from './tally.js';

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
const DAY_MS = 24 * HOUR_MS;

export const MAX_HOURS = 30 * 24;

const MINUTES = { name: 'minutes', slotMs: MINUTE_MS, pageMs: HOUR_MS, keptMs: DAY_MS };
const HOURS = { name: 'hours', slotMs: HOUR_MS, pageMs: DAY_MS, keptMs: (MAX_HOURS + 48) * HOUR_MS };
const PAGES_AT_ONCE = 8;

type Scale = typeof MINUTES;

/** Tallies by the number of their slot. The row's version is the time up to which they are complete. */
type Slots = Record<number, Tally>;

export interface Series {
  readonly bucketMs: number;
  /** Oldest first, with no gaps. The last is still filling. */
  readonly buckets: readonly TimedTally[];
}

const floor = (timeMs: number, stepMs: number): number => timeMs - (timeMs % stepMs);

function steps(fromMs: number, lastMs: number, stepMs: number): number[] {
  return Array.from(
    { length: Math.floor((lastMs - fromMs) / stepMs) + 1 },
    (_, index) => fromMs + index * stepMs,
  );
}

function bucketMsFor(hours: number): number {
  if (hours <= 12) return (hours <= 3 ? 1 : 5) * MINUTE_MS;
  return (hours <= 7 * 24 ? 1 : 6) * HOUR_MS;
}

export async function readSeries(sources: Sources, hours: number, nowMs: number): Promise<Series> {
  const bucketMs = bucketMsFor(hours);
  const scale = bucketMs < HOUR_MS ? MINUTES : HOURS;
  const fromMs = floor(nowMs, bucketMs) - (Math.ceil((hours * HOUR_MS) / bucketMs) - 1) * bucketMs;
  const found = new Map<number, Tally>();

  const pages = steps(floor(fromMs, scale.pageMs), nowMs, scale.pageMs);
  await forEachAtOnce(pages, PAGES_AT_ONCE, async (pageMs) => {
    const { slots, store } = await readPage(sources, scale, pageMs, nowMs);
    // Storing only spares later work, so a full disk must not hide the figures.
    await store().catch(() => undefined);
    for (const [slot, tally] of Object.entries(slots)) {
      const atMs = floor(pageMs + Number(slot) * scale.slotMs, bucketMs);
      found.set(atMs, sumOf([found.get(atMs), tally]));
    }
  });
  const buckets = steps(fromMs, nowMs, bucketMs).map((atMs) => ({ atMs, tally: found.get(atMs) ?? {} }));
  return { bucketMs, buckets };
}

/** For the janitor: sums the last days before retention takes their spans, and drops the pages that no reader can ask for. */
export async function tendSeries(sources: Sources, nowMs: number): Promise<void> {
  const { records, project } = sources;
  for (const pageMs of steps(floor(nowMs - 2 * DAY_MS, DAY_MS), nowMs, DAY_MS)) {
    const { slots, store } = await readPage(sources, HOURS, pageMs, nowMs);
    if (Object.keys(slots).length > 0) await store();
  }
  for (const { name, keptMs } of [MINUTES, HOURS]) {
    for await (const record of eachRecord(records, keys.statistics(project, name))) {
      if (Date.parse(record.sort) >= nowMs - keptMs) break;
      await records.delete(record);
    }
  }
}

async function readPage(
  sources: Sources,
  { name, slotMs, pageMs }: Scale,
  startMs: number,
  nowMs: number,
): Promise<{ slots: Slots; store: () => Promise<void> }> {
  const key = { partition: keys.statistics(sources.project, name), sort: new Date(startMs).toISOString() };
  const record = await sources.records.get(key);
  const settled = record ? (decodeRecord(record.body) as { slots: Slots }).slots : {};
  const slots = { ...settled };
  const [fromMs, endMs] = [record?.version ?? startMs, startMs + pageMs];
  const settledMs = Math.min(endMs, floor(nowMs - SETTLE_MS, MINUTE_MS));

  for await (const { atMs, tally } of fromMs < endMs ? spanTallies(sources, fromMs, endMs) : []) {
    const slot = Math.floor((atMs - startMs) / slotMs);
    slots[slot] = sumOf([slots[slot], tally]);
    if (atMs < settledMs) settled[slot] = sumOf([settled[slot], tally]);
  }
  async function store(): Promise<void> {
    if (settledMs > fromMs)
      await sources.records.put({ ...key, version: settledMs, body: encodeRecord({ slots: settled }) });
  }
  return { slots, store };
}
