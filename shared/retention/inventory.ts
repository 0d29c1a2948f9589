/** Which blobs a task needs. It errs on the side of keeping: any text that looks like a hash counts as one. */
import { keys } from '../core/keys.js';
import { escalationKey, taskRowKey } from '../core/listings.js';
import type { TaskStore } from '../core/task-store.js';
import { readable, versioned } from '../core/versions.js';
import { executionIdsOf, type Task } from '../domain/task.js';
import { MusterError } from '../errors.js';
import type { RecordKey, Records, TaskRef } from '../ports/storage.js';
import { readAncestry } from '../workspace/workspace.js';

/** Kept for each finished task, so that it is read through once, and not at each collection. */
export interface Inventory {
  /** The last commit that it covers. */
  readonly seq: number;
  readonly archived: boolean;
  readonly marks: readonly string[];
}

const HASH = /\b[0-9a-f]{64}\b/g;
/** Two hashes that begin alike only keep a blob that could have gone. */
const MARK_CHARACTERS = 12;

export const markOf = (hash: string): string => hash.slice(0, MARK_CHARACTERS);
const marksIn = (text: string): string[] => (text.match(HASH) ?? []).map(markOf);

export function inventoryKey(task: Pick<Task, 'project' | 'task_id' | 'created_at'>): RecordKey {
  return { partition: keys.inventories(task.project), sort: taskRowKey(task).sort };
}

/** A task's snapshot and archive can be replaced with no commit, so no inventory can vouch for them. */
export async function pointersOf(task: TaskRef, records: Records): Promise<string[]> {
  return (await records.query(keys.ofTask(task))).flatMap(({ body }) => marksIn(body));
}

/** Reads all else that the task has stored. Throws if any of it cannot be read, since then nothing is safe to collect. */
export async function marksOf(
  task: Task,
  { log, contents: store }: TaskStore,
  records: Records,
): Promise<string[]> {
  const contents = store.of(task.project);
  const entries = await log.entries(task, 0);
  if (!entries) throw new MusterError('unavailable', `${task.task_id} was erased while it was being read.`);
  const journals = await log.archives.journals(task, executionIdsOf(task));
  const rowKeys = task.escalations.map((escalation) => escalationKey(task.project, escalation));
  const rows = await Promise.all(rowKeys.map((key) => records.get(key)));

  const marks = new Set(rows.flatMap((row) => marksIn(row?.body ?? '')));
  const note = (text: string): void => marksIn(text).forEach((mark) => marks.add(mark));
  const workspaces = new Set([task.supplied, task.earlier?.workspace ?? null]);
  for (const entry of entries) {
    const commit = await log.open(entry);
    note(entry.body + JSON.stringify(commit));
    for (const event of commit.events)
      if (event.type === 'subtask.completed') workspaces.add(event.workspace);
  }
  for (const body of Object.values(journals).flat()) note(body + JSON.stringify(await contents.unpack(body)));
  const heads = [...workspaces].filter((id) => id !== null);
  for await (const { workspace } of readAncestry(contents, heads)) note(JSON.stringify(workspace));
  return [...marks];
}

/** A large inventory is itself a blob, whose own mark is added to those that it gives. */
export async function readInventory(
  key: RecordKey,
  project: string,
  tasks: TaskStore,
  records: Records,
): Promise<Inventory | undefined> {
  const record = await records.get(key);
  if (!record) return undefined;
  const inventory = readable(await tasks.contents.of(project).unpack(record.body), 'record') as Inventory;
  return { ...inventory, marks: inventory.marks.concat(marksIn(record.body)) };
}

export async function writeInventory(
  task: Task,
  inventory: Inventory,
  tasks: TaskStore,
  records: Records,
): Promise<void> {
  const body = await tasks.contents.of(task.project).pack(versioned(inventory));
  const key = inventoryKey(task);
  await records.put({ ...key, version: ((await records.get(key))?.version ?? 0) + 1, body });
}
