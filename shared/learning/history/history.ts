/** A project's recent runs and the model fitted to them, kept in each process and brought up to date at each use. */
import { LRUCache } from 'lru-cache';
import type { Ports } from '../../ports/index.js';
import type { Records, StoredRecord } from '../../ports/storage.js';
import { NO_CONTROLS, readControls, type Controls } from './controls.js';
import { Predictor } from './predictor.js';
import type { Run } from './run.js';
import { runIn, runsOf, sortAt } from './store.js';

export interface History {
  /** In the order in which they finished. */
  readonly runs: readonly Run[];
  readonly predictor: Predictor;
  readonly controls: Controls;
}

export type Storage = Pick<Ports, 'records' | 'clock'>;

const WINDOW = { runs: 1_000, trials: 10_000 };
const ROWS_AT_ONCE = 200;
/** A row may appear this long after the time in its key. One that is later still is found by the next full reading. */
const OVERLAP_MS = 3_000;
const FULL_READING_MS = 300_000;
const PROJECTS_KEPT = 8;

interface Reading extends History {
  readonly revision: number;
  readonly seen: Set<string>;
  readonly trials: number;
  readonly readAtMs: number;
  readonly readFullyAtMs: number;
}

const readings = new WeakMap<Records, LRUCache<string, Promise<Reading | undefined>>>();

/** The readings that have yet to begin. */
const waiting = new WeakMap<Promise<Reading | undefined>, Promise<Reading>>();

const byFinish = (a: Run, b: Run): number =>
  Date.parse(a.finished_at) - Date.parse(b.finished_at) || (a.task_id < b.task_id ? -1 : 1);
const trialsIn = (runs: readonly Run[]): number => runs.reduce((sum, { trials }) => sum + trials.length, 0);

async function readWindow(
  records: Records,
  project: string,
  pinned: readonly string[],
): Promise<Map<string, Run>> {
  const partition = runsOf(project);
  const runs = new Map<string, Run>();
  let trials = 0;
  let after: string | undefined;
  const hasRoom = (): boolean => runs.size < WINDOW.runs && trials < WINDOW.trials;
  const add = (record: StoredRecord): void => {
    const run = runIn(record);
    runs.set(record.sort, run);
    trials += run.trials.length;
  };
  do {
    const rows = await records.query(partition, { after, descending: true, limit: ROWS_AT_ONCE });
    for (const row of rows) if (hasRoom()) add(row);
    after = rows.at(ROWS_AT_ONCE - 1)?.sort;
  } while (after !== undefined && hasRoom());
  const older = pinned.filter((sort) => !runs.has(sort)).map((sort) => records.get({ partition, sort }));
  for (const record of await Promise.all(older)) if (record) add(record);
  return runs;
}

async function refresh(
  { records, clock }: Storage,
  project: string,
  last: Reading | undefined,
): Promise<Reading> {
  const readAtMs = clock.now();
  const { controls, revision } = await readControls(records, project);
  const isCurrent =
    last?.revision === revision &&
    readAtMs - last.readFullyAtMs < FULL_READING_MS &&
    last.trials < 2 * WINDOW.trials;
  if (!isCurrent) {
    const window = await readWindow(records, project, controls.pinned_runs);
    const runs = [...window.values()].sort(byFinish);
    const reading = { runs, controls, revision, seen: new Set(window.keys()), trials: trialsIn(runs) };
    return { ...reading, predictor: new Predictor(runs), readAtMs, readFullyAtMs: readAtMs };
  }
  const rows = await records.query(runsOf(project), { after: sortAt(last.readAtMs - OVERLAP_MS) });
  const added = rows
    .filter(({ sort }) => !last.seen.has(sort))
    .map(runIn)
    .sort(byFinish);
  for (const { sort } of rows) last.seen.add(sort);
  for (const run of added) last.predictor.learnRun(run);
  const runs = added.length > 0 ? [...last.runs, ...added].sort(byFinish) : last.runs;
  return { ...last, runs, trials: last.trials + trialsIn(added), readAtMs };
}

/** In a warm process this costs two small reads. */
export function readHistory(storage: Storage, project: string): Promise<History> {
  const kept = readings.get(storage.records) ?? new LRUCache({ max: PROJECTS_KEPT });
  readings.set(storage.records, kept);
  const before = kept.get(project) ?? Promise.resolve(undefined);
  // Callers that come during a reading share the next, so that a burst of them neither queues nor sees stale history.
  const shared = waiting.get(before);
  if (shared) return shared;
  const next = before.then((last) => {
    waiting.delete(settled);
    return refresh(storage, project, last);
  });
  const settled: Promise<Reading | undefined> = next.catch(() => undefined);
  waiting.set(settled, next);
  kept.set(project, settled);
  return next;
}

/** All that counts while learning is off: people's pins, if these are wanted. */
export function noHistory(controls = NO_CONTROLS): History {
  return { runs: [], predictor: new Predictor(), controls };
}
