import { excerpt } from '../../domain/stored-text.js';
import type { Task } from '../../domain/task.js';
import { derivedId } from '../../hash.js';
import type { LessonBook } from '../lessons/book.js';
import { teach } from '../lessons/changes.js';
import { LESSON_LIMITS } from '../lessons/lesson.js';
import { holdsSecret } from '../lessons/secrets.js';
import { unlessDone } from './once.js';
import type { Remark } from './remarks.js';

const MAX_TOPIC_CHARACTERS = 200;
/** A text is scanned beyond where it is cut, since half a secret does not look like one. */
const SCAN_MARGIN = 4_000;

export const teacherIdOf = ({ task_id }: Task, { origin }: Remark): string => derivedId(task_id, ...origin);

/** Resolves to the text, cut to fit, or to nothing if it holds a secret. */
async function storable(text: string, maxCharacters: number): Promise<string> {
  const trimmed = text.trim();
  return (await holdsSecret(trimmed.slice(0, maxCharacters + SCAN_MARGIN)))
    ? ''
    : excerpt(trimmed, maxCharacters);
}

/** Turns a task's remarks into lessons, each once. */
export async function fileRemarks(book: LessonBook, task: Task, remarks: readonly Remark[]): Promise<void> {
  const { records, clock } = book.storage;
  let topic: string | undefined;
  for (const remark of remarks) {
    const id = teacherIdOf(task, remark);
    await unlessDone(records, task, id, async () => {
      const { origin, source, subtask_id, ...teaching } = remark;
      const text = await storable(remark.text, LESSON_LIMITS.characters);
      if (text === '') return;
      topic ??= await storable(task.goal, MAX_TOPIC_CHARACTERS);
      const at = new Date(clock.now()).toISOString();
      await teach(book, {
        ...teaching,
        text,
        teacher: { id, task_id: task.task_id, subtask_id, source, topic, at },
      });
    });
  }
}
