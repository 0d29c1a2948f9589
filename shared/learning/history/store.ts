/**
 * One record for each task that taught something, and no totals. So no two tasks write the same key, an event that
 * comes twice or late changes nothing, and removing the record removes all that the task taught.
 */
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { forEachAtOnce } from '../../concurrency.js';
import { keys } from '../../core/keys.js';
import { decodeRecord, encodeRecord } from '../../core/versions.js';
import { MusterError } from '../../errors.js';
import {
  MAX_BODY_BYTES,
  type RecordKey,
  type Records,
  type StoredRecord,
  type TaskRef,
} from '../../ports/storage.js';
import { changeControls } from './controls.js';
import type { Outcome, Run } from './run.js';

const MAX_PINNED_RUNS = 50;
const REMOVALS_AT_ONCE = 8;

export interface Correction {
  readonly id: string;
  readonly agent: string;
  readonly outcome?: Outcome | undefined;
  readonly seconds?: number | undefined;
}

/** What people changed. It is kept apart, so that it outlasts a retry of the task. */
export interface Edits {
  readonly pinned?: boolean | undefined;
  readonly goal?: string | undefined;
  readonly corrections?: readonly Correction[] | undefined;
}

interface Row {
  /** The task's last commit when it was observed. */
  readonly seq: number;
  readonly run: Run;
  readonly edits: Edits;
}

export const runsOf = (project: string): string => keys.learning(project, 'runs');

/** Rows sort by when they were first written, so a reader that has the earlier ones need read only the end. */
export const sortAt = (ms: number): string => new Date(ms).toISOString();

/** Leaves out the later trials of a run that would not fit. */
function encode(row: Row): string {
  const body = encodeRecord({ deflated: deflateRawSync(JSON.stringify(row)).toString('base64') });
  if (body.length <= MAX_BODY_BYTES) return body;
  const trials = row.run.trials.slice(0, row.run.trials.length >> 1);
  const corrections = row.edits.corrections?.filter(({ id }) => trials.some((trial) => trial.id === id));
  return encode({
    ...row,
    run: { ...row.run, trials, is_whole: false },
    edits: { ...row.edits, corrections },
  });
}

function decode({ body }: StoredRecord): Row {
  const { deflated } = decodeRecord(body) as { deflated: string };
  return JSON.parse(inflateRawSync(Buffer.from(deflated, 'base64')).toString()) as Row;
}

function withEdits({ run, edits: { pinned = false, goal, corrections = [] } }: Row): Run {
  const trials = run.trials.map((trial) => {
    const { outcome, seconds } =
      corrections.find(({ id, agent }) => id === trial.id && agent === trial.agent) ?? {};
    return {
      ...trial,
      ...(outcome && { outcome, why: 'A person said so.' }),
      ...(seconds !== undefined && trial.effort && { effort: { ...trial.effort, seconds } }),
    };
  });
  return {
    ...run,
    goal: goal ?? run.goal,
    vouched: { goal: run.vouched.goal || pinned || goal !== undefined, plan: run.vouched.plan || pinned },
    trials,
    pinned,
    edited: goal !== undefined || corrections.length > 0,
  };
}

export const runIn = (record: StoredRecord): Run => withEdits(decode(record));

/** Names a task's row. Its version is 1, or `FORGOTTEN` once nothing more may be learned from the task. */
const pointerOf = (task: TaskRef): RecordKey => ({ partition: keys.ofTask(task), sort: 'history' });
const FORGOTTEN = 2;

async function removeRow(records: Records, task: TaskRef, { partition, sort }: RecordKey): Promise<void> {
  await records.put({ ...pointerOf(task), version: FORGOTTEN, body: encodeRecord({ sort }) });
  await records.delete({ partition, sort });
}

export async function forgetOldest(
  records: Records,
  project: string,
  limit: number,
): Promise<{ deleted: number; more: boolean }> {
  const rows = await records.query(runsOf(project), { limit: limit + 1 });
  const batch = rows.slice(0, limit);
  await forEachAtOnce(batch, REMOVALS_AT_ONCE, (row) =>
    removeRow(records, { project, task_id: decode(row).run.task_id }, row),
  );
  await changeControls(records, project, ({ pinned_runs }) => ({
    pinned_runs: pinned_runs.filter((sort) => !batch.some((row) => row.sort === sort)),
  }));
  return { deleted: batch.length, more: rows.length > limit };
}

/** A task's record in history. */
export class RunRecord {
  readonly #pointer: RecordKey;

  constructor(
    private readonly records: Records,
    private readonly task: TaskRef,
  ) {
    this.#pointer = pointerOf(task);
  }

  async read(): Promise<Run> {
    return runIn(await this.#require());
  }

  /** Keeps the observation unless one of the same or a later commit is kept already. */
  async write(run: Run, seq: number, nowMs: number): Promise<void> {
    const { records, task } = this;
    const sort = `${sortAt(nowMs)}#${task.task_id}`;
    await records.put({ ...this.#pointer, version: 1, body: encodeRecord({ sort }) });
    const place = await this.#place();
    if (!place || place.isForgotten) return;
    for (;;) {
      const record = await records.get(place.key);
      const before = record && decode(record);
      if (before && before.seq >= seq) return;
      const body = encode({ seq, run, edits: before?.edits ?? {} });
      if (!(await records.put({ ...place.key, version: (record?.version ?? 0) + 1, body }))) continue;
      if (before) await changeControls(records, task.project);
      return this.#removeIfForgotten();
    }
  }

  async edit(change: (edits: Edits, run: Run) => Edits): Promise<Run> {
    const { records, task } = this;
    for (;;) {
      const record = await this.#require();
      const before = decode(record);
      const row = { ...before, edits: change(before.edits, before.run) };
      const isPinned = row.edits.pinned ?? false;
      if (isPinned) await this.#setPinned(record.sort, true);
      if (!(await records.put({ ...record, version: record.version + 1, body: encode(row) }))) continue;
      await (isPinned ? changeControls(records, task.project) : this.#setPinned(record.sort, false));
      await this.#removeIfForgotten();
      return withEdits(row);
    }
  }

  /** Does nothing for a task that taught nothing. It can be cut off at any point, and done again. */
  async forget(): Promise<void> {
    const place = await this.#place();
    if (!place) return;
    await removeRow(this.records, this.task, place.key);
    await this.#setPinned(place.key.sort, false);
  }

  /** A write may have crossed with `forget`, and put the row back. */
  async #removeIfForgotten(): Promise<void> {
    if ((await this.#place())?.isForgotten) await this.forget();
  }

  #setPinned(sort: string, isPinned: boolean): Promise<void> {
    return changeControls(this.records, this.task.project, ({ pinned_runs }) => {
      const others = pinned_runs.filter((other) => other !== sort);
      if (isPinned && others.length >= MAX_PINNED_RUNS)
        throw new MusterError(
          'wrong_state',
          `${MAX_PINNED_RUNS} runs are pinned, which is the limit. Unpin one.`,
        );
      return { pinned_runs: isPinned ? [...others, sort] : others };
    });
  }

  async #place(): Promise<{ key: RecordKey; isForgotten: boolean } | undefined> {
    const pointer = await this.records.get(this.#pointer);
    if (!pointer) return undefined;
    const { sort } = decodeRecord(pointer.body) as { sort: string };
    const key = { partition: runsOf(this.task.project), sort };
    return { key, isForgotten: pointer.version === FORGOTTEN };
  }

  async #require(): Promise<StoredRecord> {
    const place = await this.#place();
    const record = place && (await this.records.get(place.key));
    if (record) return record;
    throw new MusterError(
      'not_found',
      `History has nothing from a task ${JSON.stringify(this.task.task_id)}.`,
    );
  }
}
