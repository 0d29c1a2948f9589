/** A project's hits, misses and savings, spread over several counters so that none is a hot key. */
import { keys } from '../core/keys.js';
import { addSaving, NO_SAVING, type CacheKind, type Saving } from '../domain/cache-use.js';
import { derivedId } from '../hash.js';
import type { RecordKey, Records } from '../ports/storage.js';

const COUNTERS = 32;

export interface Tally {
  readonly saved: Saving;
  readonly misses: number;
}

export const NO_TALLY: Tally = { saved: NO_SAVING, misses: 0 };

function counterKey(project: string, kind: CacheKind, counter: number): RecordKey {
  return { partition: keys.cache(project, 'tally', counter), sort: kind };
}

export function addTally(a: Tally, b: Tally): Tally {
  return { saved: addSaving(a.saved, b.saved), misses: a.misses + b.misses };
}

/** The tally of one look-up, given what it found. */
export function tallyOf(saved: Saving | undefined): Tally {
  return { saved: saved ?? NO_SAVING, misses: saved ? 0 : 1 };
}

export async function count(
  records: Records,
  { project, execution_id }: { readonly project: string; readonly execution_id: string },
  kind: CacheKind,
  { saved, misses }: Tally,
): Promise<void> {
  if (saved.hits + misses === 0) return;
  const counter = parseInt(derivedId(execution_id).slice(0, 4), 16) % COUNTERS;
  await records.add(counterKey(project, kind, counter), { ...saved, misses });
}

export async function readTally(records: Records, project: string, kind: CacheKind): Promise<Tally> {
  const counters = await Promise.all(
    Array.from({ length: COUNTERS }, (_, counter) => records.counters(counterKey(project, kind, counter))),
  );
  return counters
    .map(({ misses = 0, ...saved }) => ({ saved: { ...NO_SAVING, ...saved }, misses }))
    .reduce(addTally);
}
