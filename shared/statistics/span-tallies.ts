/** Each span's row carries its tally, so statistics cost a task no write, and no delivery can be counted twice. */
import { spanRows } from '../activity/span-rows.js';
import { forEachAtOnce } from '../concurrency.js';
import type { Span, SpanRow } from '../core/spans.js';
import type { TaskLog } from '../core/task-log.js';
import { nextTurn } from '../next-turn.js';
import type { Records } from '../ports/storage.js';
import type { Tally } from './tally.js';

export interface Sources {
  readonly records: Records;
  readonly log: TaskLog;
  readonly project: string;
  /** Awaited now and then in a long read. Default: it lets other work in. */
  readonly pause?: () => Promise<void>;
}

export interface TimedTally {
  readonly atMs: number;
  readonly tally: Tally;
}

const OPEN_SPANS_AT_ONCE = 16;
const ROWS_A_PAUSE = 500;

/** The tally of each span between two whole minutes, once. No span crosses a minute. */
export async function* spanTallies(
  sources: Sources,
  fromMs: number,
  untilMs: number,
): AsyncGenerator<TimedTally> {
  const isWithin = ({ from_ms }: SpanRow | Span): boolean => from_ms >= fromMs && from_ms < untilMs;
  const nameOf = ({ task_id, first_seq }: SpanRow): string => `${task_id}#${first_seq}`;
  const sealed = new Set<string>();
  const open = new Map<string, SpanRow>();
  let count = 0;

  for await (const row of spanRows(sources.records, sources.project, untilMs)) {
    if (++count % ROWS_A_PAUSE === 0) await (sources.pause ?? nextTurn)();
    if (row.to_ms < fromMs) break;
    if (!isWithin(row)) continue;
    if (row.tally) {
      sealed.add(nameOf(row));
      yield { atMs: row.from_ms, tally: row.tally };
    } else open.set(nameOf(row), row);
  }

  const late: TimedTally[] = [];
  const unsealed = [...open.values()].filter((row) => !sealed.has(nameOf(row)));
  await forEachAtOnce(unsealed, OPEN_SPANS_AT_ONCE, async (row) => {
    const span = await spanInLedger(sources, row);
    if (span && isWithin(span)) late.push({ atMs: span.from_ms, tally: span.tally });
  });
  yield* late;
}

/** For a span that is under way, or that a crash left unsealed. A writer that lost its race leaves a row with no span. */
async function spanInLedger(
  { log, project }: Sources,
  { task_id, first_seq }: SpanRow,
): Promise<Span | undefined> {
  const head = await log.load({ project, task_id });
  if (!head || head.span.first_seq < first_seq) return undefined;
  if (head.span.first_seq === first_seq) return head.span;
  for await (const span of log.spansOf(head.task)) {
    if (span.first_seq >= first_seq) return span.first_seq === first_seq ? span : undefined;
  }
  return undefined;
}
