/** One pass over a project: applies its retention to each task, and then collects the blobs that none needs. */
import type { Project } from '../access/projects.js';
import { dropExpiredSessions } from '../access/sessions.js';
import { ProjectCache } from '../cache/store.js';
import { forEachAtOnce } from '../concurrency.js';
import { BLOB_GRACE_MS, blobKey } from '../core/contents.js';
import { keys, LIVE_PARTITIONS } from '../core/keys.js';
import type { TaskRow } from '../core/listings.js';
import { eachPage, eachRecord } from '../core/pages.js';
import type { LiveMarker, TaskStore } from '../core/task-store.js';
import { decodeRecord } from '../core/versions.js';
import { tidyDeliveries } from '../delivery/upkeep.js';
import { CACHE_KINDS } from '../domain/cache-use.js';
import { isAtRest } from '../domain/task.js';
import { hasCode } from '../errors.js';
import { LessonBook } from '../learning/lessons/book.js';
import type { Ports } from '../ports/index.js';
import type { StoredRecord, TaskRef } from '../ports/storage.js';
import { ScheduleStore } from '../triggers/store.js';
import { choresDueBy, SETTLE_MS } from './chores.js';
import { Disposal } from './disposal.js';
import { inventoryKey, markOf, marksOf, pointersOf, readInventory, writeInventory } from './inventory.js';
import { dropSpentReceipts } from './receipts.js';

export interface Tally {
  archived: number;
  deleted: number;
  collected: number;
}

const DAY_MS = 86_400_000;
const TASKS_AT_ONCE = 16;

/** `pause` is awaited between tasks. It may throw to end the pass, and the next skips what this one has done. */
export async function tidyProject(
  { name: project, retention }: Project,
  tasks: TaskStore,
  ports: Ports,
  pause: () => Promise<void>,
): Promise<Tally> {
  const { ledger, records, blobs, clock } = ports;
  const disposal = new Disposal(tasks, ports);
  const startedMs = clock.now();
  const tally: Tally = { archived: 0, deleted: 0, collected: 0 };
  const used = new Set<string>();

  const keep = (marks: readonly string[]): void => marks.forEach((mark) => used.add(mark));
  const hasRested = ({ finished_at }: Pick<TaskRow, 'finished_at'>, days: number | null): boolean =>
    days !== null &&
    finished_at !== null &&
    Date.parse(finished_at) + Math.max(days * DAY_MS, SETTLE_MS) <= startedMs;

  async function keepAllOf(ref: TaskRef): Promise<void> {
    const remains = ref.project === project && (await tasks.log.loadRemains(ref));
    if (typeof remains !== 'object') return;
    keep(await marksOf(remains.task, tasks, records));
    keep(await pointersOf(ref, records));
  }

  async function tidyTask({ body }: StoredRecord): Promise<void> {
    await pause();
    const row = { ...(decodeRecord(body) as TaskRow), project };
    const known = await readInventory(inventoryKey(row), project, tasks, records);
    const isCurrent = known !== undefined && (await ledger.read(row, known.seq, 1)).length === 0;
    const isToArchive = !(isCurrent && known.archived) && hasRested(row, retention.archive_after_days);
    if (isCurrent && !isToArchive && !hasRested(row, retention.delete_after_days)) keep(known.marks);
    else await attendTo(row, isToArchive);
    keep(await pointersOf(row, records));
  }

  async function attendTo(ref: TaskRef, isToArchive: boolean): Promise<void> {
    const head = await tasks.log.load(ref);
    if (!head) return;
    const { task, seq } = head;
    if (!isAtRest(task) || !hasRested(task, 0)) return keepAllOf(task);
    if (hasRested(task, retention.delete_after_days)) return deleteUnlessReopened(task);

    const archived = isToArchive && (await disposal.archive(head));
    const marks = await marksOf(task, tasks, records);
    await writeInventory(task, { seq, archived, marks }, tasks, records);
    tally.archived += Number(archived);
    keep(marks);
  }

  async function deleteUnlessReopened(ref: TaskRef): Promise<void> {
    try {
      await disposal.delete(ref);
      tally.deleted += 1;
    } catch (error) {
      if (!hasCode(error, 'wrong_state', 'not_found')) throw error;
      await keepAllOf(ref);
    }
  }

  // In this order, a task is seen even as it passes from one to the next: its row is written before its marker
  // goes, and its chore before its row goes. A deleted task counts until it is erased, for a fork may be under way.
  for (const partition of LIVE_PARTITIONS) {
    for await (const { body } of eachRecord(records, partition))
      await keepAllOf(decodeRecord(body) as LiveMarker);
  }
  for await (const rows of eachPage(records, keys.tasks(project)))
    await forEachAtOnce(rows, TASKS_AT_ONCE, tidyTask);
  for await (const { chore } of choresDueBy(records, clock.now() + 2 * SETTLE_MS)) {
    if (chore.kind !== 'erase') continue;
    await pause();
    await keepAllOf(chore);
  }

  await dropSpentReceipts(project, tasks, ports);
  await (await LessonBook.open(ports, project)).tidy();
  await dropExpiredSessions(ports, project);
  await tidyDeliveries(ports, project);
  await new ScheduleStore(ports, project).dropRemains();

  const cache = new ProjectCache(ports, tasks.contents.of(project), project);
  await cache.prune();
  for (const kind of CACHE_KINDS) keep((await cache.list(kind)).map(({ blob }) => markOf(blob)));

  const prefix = blobKey(project, '');
  const isUsed = (key: string): boolean => used.has(markOf(key.slice(prefix.length)));
  tally.collected = await blobs.collect({ prefix, beforeMs: startedMs - BLOB_GRACE_MS, isUsed });
  return tally;
}
