/** A project's activity: its tasks' ledgers, merged by time. The index of spans says which parts of them to read. */
import { MAX_SPAN_COMMITS, WINDOW_MS, type SpanRow } from '../core/spans.js';
import type { TaskLog } from '../core/task-log.js';
import type { Ports } from '../ports/index.js';
import { activityIn, mayPass, type Activity, type ActivityPage, type Filter } from './filter.js';
import { spanRows } from './span-rows.js';

type Position = Pick<Activity, 'at' | 'task_id' | 'seq'>;

/** A page goes on with the events before this position. No span that ends after `top_ms` has any. */
export interface ProjectPlace extends Position {
  readonly top_ms: number;
}

/** What one request may pass over. It then ends its page early, and the next goes on from there. */
const MAX_ROWS = 1_000;
const MAX_FRUITLESS_SPANS = 100;
const SPANS_AT_ONCE = 32;

const compareText = (a: string, b: string): number => Number(a > b) - Number(a < b);
const newestFirst = (a: Position, b: Position): number =>
  compareText(b.at, a.at) || compareText(b.task_id, a.task_id) || b.seq - a.seq;

/** The reading of one page. */
export class ProjectFeed {
  /** The newest found so far. It holds one more than a page, so that the last page can say that it is the last. */
  #best: Activity[] = [];
  readonly #read: SpanRow[] = [];

  constructor(
    private readonly ports: Pick<Ports, 'records' | 'clock'>,
    private readonly log: TaskLog,
    private readonly project: string,
    private readonly filter: Filter,
    private readonly limit: number,
  ) {}

  async page(from: ProjectPlace | undefined): Promise<ActivityPage<ProjectPlace>> {
    const unread = await this.#search(from);
    // An event that is no later than an unread span may not be the next.
    const certain = this.#best.filter(({ at }) => !unread || Date.parse(at) > unread.to_ms);
    const items = certain.slice(0, this.limit);
    const last = items.at(-1);
    if (last && certain.length > items.length) return { items, next: this.#placeAt(last) };
    if (!unread) return { items, next: null };
    return {
      items,
      next: this.#placeAt({ at: new Date(unread.to_ms + 1).toISOString(), task_id: '', seq: 0 }),
    };
  }

  /** Reads spans until the page is certain, or the request has done its share. Resolves to the first that it left. */
  async #search(from: ProjectPlace | undefined): Promise<SpanRow | undefined> {
    const { records, clock } = this.ports;
    const fromMs = from ? Date.parse(from.at) : Infinity;
    // Spans that reach past the start of the page must all be looked at, or no event would be certain.
    const startMs = Math.min(fromMs, clock.now());
    const passed = { rows: 0, spans: 0, lastMs: 0 };
    let wave: SpanRow[] = [];
    let unread: SpanRow | undefined;

    for await (const row of spanRows(
      records,
      this.project,
      from && Math.min(from.top_ms, fromMs + WINDOW_MS),
    )) {
      if (row.to_ms < this.filter.sinceMs) break;
      const isSpent = passed.rows >= MAX_ROWS || passed.spans >= this.limit + MAX_FRUITLESS_SPANS;
      if (row.to_ms < this.#floorMs() || (isSpent && row.to_ms < passed.lastMs)) {
        unread = row;
        break;
      }
      const isWanted = row.from_ms <= fromMs && mayPass(row, this.filter);
      if (row.to_ms < startMs) {
        passed.rows += 1;
        passed.spans += Number(isWanted);
        passed.lastMs = row.to_ms;
      }
      if (!isWanted) continue;
      wave.push(row);
      if (
        wave.length < SPANS_AT_ONCE &&
        wave.reduce((sum, { commits = 1 }) => sum + commits, 0) < this.limit / 2
      )
        continue;
      await this.#take(wave, from);
      wave = [];
    }
    await this.#take(wave, from);
    return unread;
  }

  /** Nothing older than this can be on the page. */
  #floorMs(): number {
    const spare = this.#best[this.limit];
    return spare ? Date.parse(spare.at) : -Infinity;
  }

  async #take(rows: readonly SpanRow[], from: Position | undefined): Promise<void> {
    const found = await Promise.all(rows.map((row) => this.#eventsOf(row, from)));
    this.#read.push(...rows);
    // A span has two rows while it is being sealed, and for good after a crash at that moment.
    this.#best = this.#best
      .concat(found.flat())
      .sort(newestFirst)
      .filter((item, index, all) => index === 0 || newestFirst(all[index - 1] ?? item, item) !== 0)
      .slice(0, this.limit + 1);
  }

  async #eventsOf(row: SpanRow, from: Position | undefined): Promise<Activity[]> {
    const task = { project: this.project, task_id: row.task_id };
    const wanted = (row.commits ?? MAX_SPAN_COMMITS) + 1;
    const entries = (await this.log.entries(task, row.first_seq - 1, wanted)) ?? [];
    const commits = await Promise.all(entries.map((entry) => this.log.open(entry)));
    const floorMs = this.#floorMs();
    const events = commits
      .filter(({ at }) => Date.parse(at) >= floorMs && Date.parse(at) <= row.to_ms)
      .flatMap((commit) => activityIn(task.task_id, commit, this.filter))
      .filter((item) => !from || newestFirst(from, item) < 0);
    if (events.length === 0) return [];
    // A deleted task's rows stay until it is erased. If its ledger ends within what was read, that shows it with no replay.
    const isDeleted =
      entries.length < wanted
        ? commits.at(-1)?.events.some(({ type }) => type === 'task.deleted')
        : !(await this.log.load(task));
    return isDeleted ? [] : events;
  }

  #placeAt({ at, task_id, seq }: Position): ProjectPlace {
    const atMs = Date.parse(at);
    const unfinished = this.#read.find(({ from_ms }) => from_ms <= atMs);
    return { at, task_id, seq, top_ms: Math.max(atMs, unfinished?.to_ms ?? 0) };
  }
}
