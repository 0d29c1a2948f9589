/**
 * The index behind the activity feed. A span is a run of one task's commits, and has one row, which sorts by a time that
 * none of them is after. The row is written before the span's first commit, so no event is ever missing from the feed.
 * Once the span has ended, a row that says more takes its place. That only spares readers work, so a crash may skip it.
 */
import { derivedId } from '../hash.js';
import type { RecordKey, Records, StoredRecord, TaskRef } from '../ports/storage.js';
import { sumOf, type Tally } from '../statistics/tally.js';
import { keys } from './keys.js';
import { decodeRecord, encodeRecord } from './versions.js';

/** No span reaches from one window into the next, which bounds how far from a time its rows can lie. */
export const WINDOW_MS = 30_000;
export const MAX_SPAN_COMMITS = 100;
const MAX_NAMED_AGENTS = 20;
const SHARDS = 8;

export interface Span {
  readonly first_seq: number;
  readonly commits: number;
  readonly from_ms: number;
  readonly to_ms: number;
  readonly types: readonly string[];
  /** Null if there are too many to name. */
  readonly agents: readonly string[] | null;
  readonly tally: Tally;
  readonly has_ended: boolean;
}

/** Until its span has ended, a row gives the whole window, and nothing of what is in it. */
export type SpanRow = Pick<TaskRef, 'task_id'> &
  Pick<Span, 'first_seq' | 'from_ms' | 'to_ms'> &
  Partial<Span>;

export interface SpannedCommit {
  readonly seq: number;
  readonly atMs: number;
  readonly types: readonly string[];
  readonly agents: readonly (string | null)[];
  readonly tally: Tally;
  /** Whether it leaves no agent at work, so that the next commit may be long in coming. */
  readonly isIdle: boolean;
}

const windowOf = (timeMs: number): number => timeMs - (timeMs % WINDOW_MS);

/** The span that a commit belongs to, given that of the commit before it. */
export function spanAfter(
  last: Span | undefined,
  { seq, atMs, types, agents, tally, isIdle }: SpannedCommit,
): Span {
  const goesOn = last && !last.has_ended && windowOf(last.to_ms) === windowOf(atMs);
  const span = goesOn
    ? last
    : { first_seq: seq, commits: 0, from_ms: atMs, to_ms: atMs, types: [], agents: [], tally: {} };
  const named = span.agents && [...new Set([...span.agents, ...agents.filter((agent) => agent !== null)])];
  return {
    first_seq: span.first_seq,
    commits: span.commits + 1,
    from_ms: Math.min(span.from_ms, atMs),
    to_ms: Math.max(span.to_ms, atMs),
    types: [...new Set([...span.types, ...types])],
    agents: named && named.length <= MAX_NAMED_AGENTS ? named : null,
    tally: sumOf([span.tally, tally]),
    has_ended: isIdle || span.commits + 1 === MAX_SPAN_COMMITS,
  };
}

export function spanPartitions(project: string): string[] {
  return Array.from({ length: SHARDS }, (_, shard) => keys.spans(project, shard));
}

/** A sort key beyond those of all rows up to this time, and before the rest. */
export const sortBeyond = (timeMs: number): string => `${new Date(timeMs).toISOString()}~`;

export const spanRowOf = ({ body }: StoredRecord): SpanRow => decodeRecord(body) as SpanRow;

function keyOf({ project }: TaskRef, { task_id, first_seq, to_ms }: SpanRow): RecordKey {
  const shard = parseInt(derivedId(task_id).slice(0, 4), 16) % SHARDS;
  return {
    partition: keys.spans(project, shard),
    sort: `${new Date(to_ms).toISOString()}#${task_id}#${first_seq}`,
  };
}

/** Writers that race for a commit all write this same row. */
function openRow({ task_id }: TaskRef, { first_seq, to_ms }: Span): SpanRow {
  return { task_id, first_seq, from_ms: windowOf(to_ms), to_ms: windowOf(to_ms) + WINDOW_MS };
}

const endedRow = ({ task_id }: TaskRef, span: Span): SpanRow => ({ task_id, ...span });

async function writeRow(records: Records, task: TaskRef, row: SpanRow): Promise<void> {
  await records.put({ ...keyOf(task, row), version: 1, body: encodeRecord(row) });
}

/** To be called before a commit is appended, with the span that it will belong to. */
export async function openSpan(records: Records, task: TaskRef, span: Span): Promise<void> {
  if (span.commits === 1) await writeRow(records, task, openRow(task, span));
}

/** The spans that a commit brings to an end: its own, or the one before it, whose window has passed. */
export function spansEnded(before: Span | undefined, after: Span): Span[] {
  const isOutlived = before && !before.has_ended && after.commits === 1;
  return [...(isOutlived ? [before] : []), ...(after.has_ended ? [after] : [])];
}

/** The new row sorts before the old, so a reader that goes back in time meets at least one of them. */
export async function sealSpan(records: Records, task: TaskRef, span: Span): Promise<void> {
  await writeRow(records, task, endedRow(task, span));
  await records.delete(keyOf(task, openRow(task, span)));
}

export async function removeSpan(records: Records, task: TaskRef, span: Span): Promise<void> {
  for (const row of [openRow(task, span), endedRow(task, span)]) await records.delete(keyOf(task, row));
}
