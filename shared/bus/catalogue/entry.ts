import { z } from 'zod';

export interface Entry<Shape extends z.ZodRawShape = z.ZodRawShape> {
  readonly meaning: string;
  readonly data: z.ZodObject<Shape>;
}

export function entry<Shape extends z.ZodRawShape>(meaning: string, shape: Shape): Entry<Shape> {
  return { meaning, data: z.object(shape) };
}

export const text = z.string();
export const texts = z.array(text);
export const time = z.iso.datetime();

export const ofTask = { task_id: text };
export const ofSubtask = { ...ofTask, subtask_id: text };
/** `subtask_ids` holds the first 200 of `count`. */
export const ofSubtasks = { ...ofTask, count: z.int(), subtask_ids: texts };
