/** Which tasks were given each lesson. It is kept apart from the book, whose every change each worker must read. */
import { keys } from '../../core/keys.js';
import { decodeRecord, encodeRecord } from '../../core/versions.js';
import type { RecordKey, Records, TaskRef } from '../../ports/storage.js';
import type { LessonBook } from './book.js';
import { LESSON_LIMITS } from './lesson.js';

const MAX_LESSONS_NOTED = 200;

const usersKey = ({ project }: LessonBook, id: string): RecordKey => ({
  partition: keys.learning(project, 'uses'),
  sort: id,
});

/** The way back, for when the task is deleted. */
const lessonsKey = (task: TaskRef): RecordKey => ({ partition: keys.ofTask(task), sort: 'lessons' });

async function readIds(records: Records, key: RecordKey): Promise<{ ids: string[]; version: number }> {
  const record = await records.get(key);
  return {
    ids: record ? (decodeRecord(record.body) as { ids: string[] }).ids : [],
    version: record?.version ?? 0,
  };
}

async function changeIds(
  records: Records,
  key: RecordKey,
  change: (ids: string[]) => string[],
): Promise<void> {
  for (;;) {
    const before = await readIds(records, key);
    const ids = [...new Set(change(before.ids))];
    if (ids.join() === before.ids.join()) return;
    if (await records.put({ ...key, version: before.version + 1, body: encodeRecord({ ids }) })) return;
  }
}

/** The latest last. */
export async function usersOf(book: LessonBook, id: string): Promise<string[]> {
  return (await readIds(book.storage.records, usersKey(book, id))).ids;
}

export async function noteUses(book: LessonBook, task: TaskRef, given: readonly string[]): Promise<void> {
  const { records } = book.storage;
  const { task_id } = task;
  const lessons = [...new Set(given)].filter((id) => book.kept.has(id)).slice(0, MAX_LESSONS_NOTED);
  if (lessons.length === 0) return;
  await changeIds(records, lessonsKey(task), (ids) => [...ids, ...lessons]);
  for (const id of lessons) {
    await changeIds(records, usersKey(book, id), (ids) =>
      ids.includes(task_id) ? ids : [...ids, task_id].slice(-LESSON_LIMITS.tasks),
    );
  }
}

export async function forgetUses(book: LessonBook, task: TaskRef): Promise<void> {
  const { records } = book.storage;
  for (const id of (await readIds(records, lessonsKey(task))).ids)
    await changeIds(records, usersKey(book, id), (ids) => ids.filter((user) => user !== task.task_id));
}

export function dropUses(book: LessonBook, id: string): Promise<void> {
  return book.storage.records.delete(usersKey(book, id));
}
