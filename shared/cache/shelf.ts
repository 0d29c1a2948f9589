/**
 * A cache is divided into shelves, and a key's hash picks its shelf. Each is one record that lists its entries from the
 * least recently used on, and has an even share of the limits. So every write keeps the bounds by itself, with no
 * count of the whole to contend for, and no need to delete a record, which an agent may not.
 */
import type { CacheLimits } from './settings.js';

const ENTRIES_A_SHELF = 64;
/** An entry is read into memory whole. */
const MAX_ENTRY_BYTES = 16 * 1024 * 1024;

export interface Entry {
  readonly key: string;
  /** The execution that stored it, and that one's task. */
  readonly maker: string;
  readonly task_id: string;
  readonly blob: string;
  readonly bytes: number;
  readonly stored_ms: number;
  readonly awaits_gate: boolean;
}

export function shelfCount({ max_entries }: CacheLimits): number {
  return Math.ceil(max_entries / ENTRIES_A_SHELF);
}

export function shelfOf(key: string, limits: CacheLimits): number {
  return parseInt(key.slice(0, 8), 16) % shelfCount(limits);
}

export function maxEntryBytes(limits: CacheLimits): number {
  return Math.min(Math.floor(limits.max_bytes / shelfCount(limits)), MAX_ENTRY_BYTES);
}

export function isLive({ stored_ms }: Entry, { max_age_seconds }: CacheLimits, nowMs: number): boolean {
  return nowMs < stored_ms + max_age_seconds * 1_000;
}

/** Drops what has expired, and then the least recently used until the rest fit. */
export function withinLimits(entries: readonly Entry[], limits: CacheLimits, nowMs: number): Entry[] {
  const shelves = shelfCount(limits);
  const live = entries.filter((entry) => isLive(entry, limits, nowMs));
  const newest = live.slice(-Math.floor(limits.max_entries / shelves));
  let excess = newest.reduce((sum, { bytes }) => sum + bytes, 0) - limits.max_bytes / shelves;
  while (excess > 0) excess -= newest.shift()?.bytes ?? excess;
  return newest;
}

/** Moving up an entry that is near the top would gain nothing, and would make a popular one a hot key. */
export function needsPromoting(entries: readonly Entry[], entry: Entry): boolean {
  return entries.indexOf(entry) < entries.length - Math.ceil(entries.length / 4);
}
