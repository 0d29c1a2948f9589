/** Rows that let a project's tasks and escalations be listed without reading ledgers. Each carries its commit's number. */
import { ESCALATION_STATUSES, type Escalation } from '../domain/escalation.js';
import { excerpt } from '../domain/stored-text.js';
import { isFinished, type Task } from '../domain/task.js';
import type { RecordKey, Records, StoredRecord } from '../ports/storage.js';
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

/** Most tasks end as completed work. The others have a copy of their row on a shelf, so that a filter finds them at once. */
const SHELVES = ['unfinished', 'failed', 'cancelled', 'practice'] as const;

type Shelf = (typeof SHELVES)[number];

function shelfOf(status: Task['status'] | undefined): Shelf | undefined {
  if (status === undefined || status === 'completed') return undefined;
  return status === 'failed' || status === 'cancelled' ? status : 'unfinished';
}

export function taskRowKey({
  project,
  task_id,
  created_at,
}: Pick<Task, 'project' | 'task_id' | 'created_at'>): RecordKey {
  return { partition: keys.tasks(project), sort: `${created_at}#${task_id}` };
}

function shelfKey(task: Task, shelf: Shelf): RecordKey {
  return { partition: keys.taskShelf(task.project, shelf), sort: taskRowKey(task).sort };
}

export function escalationKey(project: string, { id, created_at }: Escalation): RecordKey {
  return { partition: keys.escalations(project), sort: `${created_at}#${id}` };
}

function pointerKey(project: string, escalation: Escalation, status = escalation.status): RecordKey {
  return { partition: keys.escalationsIn(project, status), sort: escalationKey(project, escalation).sort };
}

export function taskRow({ task_id, goal, status, usage, created_at, finished_at, learning }: Task): TaskRow {
  const row = { task_id, goal: excerpt(goal, GOAL_CHARACTERS), status, usage, created_at, finished_at };
  return learning?.practice ? { ...row, practice: true } : row;
}

/**
 * A slow writer may bring a copy back, so readers trust only the row. It may also take a reopened task's copy away, which the
 * sweeper restores. It never sweeps a finished task, so only the copy among the unfinished is ever removed here.
 */
export async function writeTaskRow(records: Records, { task, seq }: Head): Promise<void> {
  const row = { version: seq, body: encodeRecord(taskRow(task)) };
  const shelf = shelfOf(task.status);
  await Promise.all([
    records.put({ ...taskRowKey(task), ...row }),
    shelf && records.put({ ...shelfKey(task, shelf), ...row }),
    task.learning?.practice && records.put({ ...shelfKey(task, 'practice'), ...row }),
    isFinished(task) && records.delete(shelfKey(task, 'unfinished')),
  ]);
}

export async function writeEscalationRow(
  records: Records,
  contents: Contents,
  { task, seq }: Head,
  escalation: Escalation,
): Promise<void> {
  const { project } = task;
  const body = await contents.pack(versioned({ escalation }));
  await records.put({ ...escalationKey(project, escalation), version: seq, body });
  // A slow writer may bring a pointer back, so readers trust only the row that it points to.
  await Promise.all([
    records.put({ ...pointerKey(project, escalation), version: 1, body: '{}' }),
    escalation.status !== 'open' && records.delete(pointerKey(project, escalation, 'open')),
  ]);
}

/** Takes a task out of every list. */
export async function removeRows(records: Records, task: Task): Promise<void> {
  const { project } = task;
  const copies = SHELVES.map((shelf) => shelfKey(task, shelf));
  const escalations = task.escalations.flatMap((escalation) => [
    escalationKey(project, escalation),
    ...ESCALATION_STATUSES.map((status) => pointerKey(project, escalation, status)),
  ]);
  await Promise.all([taskRowKey(task), ...copies, ...escalations].map((key) => records.delete(key)));
}

function taskFilter({ status, search, practice }: TaskQuery): (record: StoredRecord) => TaskRow | undefined {
  const words = search?.toLowerCase().split(/\s+/) ?? [];
  return ({ body }) => {
    const row = decodeRecord(body) as TaskRow;
    const text = `${row.task_id} ${row.goal}`.toLowerCase();
    const isOfKind = practice === undefined || practice === Boolean(row.practice);
    const isWanted = isOfKind && (status ?? row.status) === row.status;
    return isWanted && words.every((word) => text.includes(word)) ? row : undefined;
  };
}

/** Newest first. */
export function listTasks(records: Records, project: string, query: TaskQuery): Promise<Page<TaskRow>> {
  const partition = keys.tasks(project);
  const ifWanted = taskFilter(query);
  const shelf = shelfOf(query.status) ?? (query.practice ? 'practice' : undefined);
  if (!shelf) return readPage(records, partition, query, ifWanted);
  return readPage(records, keys.taskShelf(project, shelf), query, async (copy) => {
    const row = ifWanted(copy) && (await records.get({ partition, sort: copy.sort }));
    return row && ifWanted(row);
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
  const { status } = query;
  return readPage(
    records,
    status ? keys.escalationsIn(project, status) : partition,
    query,
    async (record) => {
      const row = status ? await records.get({ partition, sort: record.sort }) : record;
      if (!row) return undefined;
      const { escalation } = readable(await contents.unpack(row.body), 'record') as {
        escalation: Escalation;
      };
      return (status ?? escalation.status) === escalation.status ? escalation : undefined;
    },
  );
}
