import type { Task } from '../../domain/task.js';
import { LessonBook, type Storage } from './book.js';
import { withdraw } from './changes.js';
import { forgetUses } from './uses.js';

/** Takes a deleted task out of the lessons, whether or not learning is still on. */
export async function forgetLessonsOf(storage: Storage, task: Task): Promise<void> {
  if (task.learning?.practice !== false) return;
  const book = await LessonBook.open(storage, task.project);
  await withdraw(book, ({ task_id }) => task_id === task.task_id);
  await forgetUses(book, task);
}
