/** Rows that let a project's tasks and escalations be listed without reading ledgers. Each carries its commit's number. */
import type { Escalation } from '../domain/escalation.js';
import { excerpt } from '../domain/stored-text.js';
import type { Task } from '../domain/task.js';
import type { RecordKey, Records } from '../ports/storage.js';
import type { Contents } from './contents.js';
import { keys } from './keys.js';
import { readPage, type Page, type PageQuery } from './pages.js';
import type { Head } from './task-log.js';
import { decodeRecord, encodeRecord, readable, versioned } from './versions.js';

export type TaskRow = Pick<Task, 'task_id' | 'goal' | 'status' | 'usage' | 'created_at' | 'finished_at'> & {
  readonly practice?: true;
};

export interface StatusQuery<Status> extends PageQuery {
  readonly status: Status | undefined;
}

export interface TaskQuery extends StatusQuery<Task['status']> {
  readonly search?: string | undefined;
  readonly practice?: boolean | undefined;
}

const GOAL_CHARACTERS = 500;

export function taskRowKey({
  project,
  task_id,
  created_at,
}: Pick<Task, 'project' | 'task_id' | 'created_at'>): RecordKey {
  return { partition: keys.tasks(project), sort: `${created_at}#${task_id}` };
}

/** The escalation's row, and the pointer to it that stands while it is open. */
export function escalationKeys(project: string, { id, created_at }: Escalation): [RecordKey, RecordKey] {
  const sort = `${created_at}#${id}`;
  return [
    { partition: keys.escalations(project), sort },
    { partition: keys.openEscalations(project), sort },
  ];
}

export function taskRow({ task_id, goal, status, usage, created_at, finished_at, learning }: Task): TaskRow {
  const row = { task_id, goal: excerpt(goal, GOAL_CHARACTERS), status, usage, created_at, finished_at };
  return learning?.practice ? { ...row, practice: true } : row;
}

export async function writeTaskRow(records: Records, { task, seq }: Head): Promise<void> {
  await records.put({ ...taskRowKey(task), version: seq, body: encodeRecord(taskRow(task)) });
}

export async function writeEscalationRow(
  records: Records,
  contents: Contents,
  { task, seq }: Head,
  escalation: Escalation,
): Promise<void> {
  const [row, pointer] = escalationKeys(task.project, escalation);
  await records.put({ ...row, version: seq, body: await contents.pack(versioned({ escalation })) });
  // A slow writer may bring the pointer back, so readers trust only the row that it points to.
  await (escalation.status === 'open'
    ? records.put({ ...pointer, version: 1, body: '{}' })
    : records.delete(pointer));
}

/** Takes a task out of every list. */
export async function removeRows(records: Records, task: Task): Promise<void> {
  const rows = task.escalations.flatMap((escalation) => escalationKeys(task.project, escalation));
  await Promise.all([taskRowKey(task), ...rows].map((key) => records.delete(key)));
}

function ifWanted<Item extends { status: string }>(item: Item, status: string | undefined): Item | undefined {
  return status === undefined || item.status === status ? item : undefined;
}

/** Newest first. */
export function listTasks(records: Records, project: string, query: TaskQuery): Promise<Page<TaskRow>> {
  const words = query.search?.toLowerCase().split(/\s+/) ?? [];
  return readPage(records, keys.tasks(project), query, ({ body }) => {
    const row = decodeRecord(body) as TaskRow;
    const isFound = words.every((word) => `${row.task_id} ${row.goal}`.toLowerCase().includes(word));
    const isOfKind = query.practice === undefined || query.practice === Boolean(row.practice);
    return isFound && isOfKind ? ifWanted(row, query.status) : undefined;
  });
}

/** Newest first. */
export function listEscalations(
  records: Records,
  contents: Contents,
  project: string,
  query: StatusQuery<Escalation['status']>,
): Promise<Page<Escalation>> {
  const partition = keys.escalations(project);
  const byPointer = query.status === 'open';
  return readPage(records, byPointer ? keys.openEscalations(project) : partition, query, async (record) => {
    const row = byPointer ? await records.get({ partition, sort: record.sort }) : record;
    if (!row) return undefined;
    const { escalation } = readable(await contents.unpack(row.body), 'record') as { escalation: Escalation };
    return ifWanted(escalation, query.status);
  });
}
