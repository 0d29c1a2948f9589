import { derivedId } from '../../hash.js';
import type { TaskRef } from '../../ports/storage.js';

/** A task is reflected on at most once for each of these. */
const OCCASIONS = ['end', 'rating'] as const;

export type Occasion = (typeof OCCASIONS)[number];

/** The id is derived, so an event that comes again finds the task that it made before. */
export function reflectionOn({ project, task_id }: TaskRef, occasion: Occasion): TaskRef {
  return { project, task_id: `task_${derivedId('reflection', project, task_id, occasion)}` };
}

export const reflectionsOn = (task: TaskRef): TaskRef[] =>
  OCCASIONS.map((occasion) => reflectionOn(task, occasion));
