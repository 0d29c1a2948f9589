/** Rows that let a project's tasks and escalations be listed without reading ledgers. Each carries its commit's number. */
import type { Escalation } from '../domain/escalation.js';
import { excerpt } from '../domain/stored-text.js';
import type { Task } from '../domain/task.js';
import type { Records } from '../ports/storage.js';
import type { Contents } from './contents.js';
import { keys } from './keys.js';
import type { Head } from './task-log.js';
import { decodeRecord, encodeRecord, readable, versioned } from './versions.js';

export type TaskRow = Pick<Task, 'task_id' | 'goal' | 'status' | 'usage' | 'created_at' | 'finished_at'>;

export interface Page<Item> {
  readonly items: Item[];
  /** The sort key to continue after, or null at the end. */
  readonly next: string | null;
}

export interface PageQuery<Status> {
  readonly after: string | undefined;
  readonly limit: number;
  readonly status: Status | undefined;
}

const GOAL_CHARACTERS = 500;
const FILTER_BATCH = 200;

export function taskRow({ task_id, goal, status, usage, created_at, finished_at }: Task): TaskRow {
  return { task_id, goal: excerpt(goal, GOAL_CHARACTERS), status, usage, created_at, finished_at };
}

export async function writeTaskRow(records: Records, { task, seq }: Head): Promise<void> {
  const sort = `${task.created_at}#${task.task_id}`;
  await records.put({
    partition: keys.tasks(task.project),
    sort,
    version: seq,
    body: encodeRecord(taskRow(task)),
  });
}

export async function writeEscalationRow(
  records: Records,
  contents: Contents,
  { task, seq }: Head,
  escalation: Escalation,
): Promise<void> {
  const sort = `${escalation.created_at}#${escalation.id}`;
  const body = await contents.pack(versioned({ escalation }));
  await records.put({ partition: keys.escalations(task.project), sort, version: seq, body });
  // A slow writer may bring this pointer back, so readers trust only the row that it points to.
  const pointer = { partition: keys.openEscalations(task.project), sort };
  await (escalation.status === 'open'
    ? records.put({ ...pointer, version: 1, body: '{}' })
    : records.delete(pointer));
}

/** Newest first. */
export function listTasks(
  records: Records,
  project: string,
  query: PageQuery<Task['status']>,
): Promise<Page<TaskRow>> {
  return readPage(records, keys.tasks(project), query, ({ body }) =>
    Promise.resolve(decodeRecord(body) as TaskRow),
  );
}

/** Newest first. */
export function listEscalations(
  records: Records,
  contents: Contents,
  project: string,
  query: PageQuery<Escalation['status']>,
): Promise<Page<Escalation>> {
  const partition = keys.escalations(project);
  const byPointer = query.status === 'open';
  return readPage(records, byPointer ? keys.openEscalations(project) : partition, query, async (record) => {
    const row = byPointer ? await records.get({ partition, sort: record.sort }) : record;
    return (
      row && (readable(await contents.unpack(row.body), 'record') as { escalation: Escalation }).escalation
    );
  });
}

async function readPage<Item extends { status: string }>(
  records: Records,
  partition: string,
  { after, limit, status }: PageQuery<Item['status']>,
  read: (record: { sort: string; body: string }) => Promise<Item | undefined>,
): Promise<Page<Item>> {
  const found: { sort: string; item: Item }[] = [];
  // One more than a page is read, so that the last page can say that it is the last.
  let batch = limit + 1;
  for (let cursor = after; found.length <= limit; batch = Math.max(batch, FILTER_BATCH)) {
    const rows = await records.query(partition, { after: cursor, descending: true, limit: batch });
    const items = await Promise.all(rows.map(async (row) => ({ sort: row.sort, item: await read(row) })));
    for (const { sort, item } of items) {
      if (item && (status === undefined || item.status === status)) found.push({ sort, item });
    }
    if (rows.length < batch) break;
    cursor = rows.at(-1)?.sort;
  }
  const next = found.length > limit ? (found[limit - 1]?.sort ?? null) : null;
  return { items: found.slice(0, limit).map(({ item }) => item), next };
}
