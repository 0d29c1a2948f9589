import { z } from 'zod';

export const LESSON_LIMITS = {
  characters: 1_000,
  /** In one project. */
  lessons: 10_000,
  proposed: 500,
  pinned: 100,
  /** How many of the tasks that taught a lesson, or that used it, are kept with it. */
  tasks: 10,
} as const;

const lessonSourceSchema = z.enum([
  'person',
  'note',
  'reflection',
  'finding',
  'approval',
  'rejection',
  'correction',
  'low_rating',
  'high_rating',
]);

export type LessonSource = z.infer<typeof lessonSourceSchema>;

const teacherSchema = z.object({
  id: z.string().describe('Names the note, finding, answer or rating.'),
  task_id: z.string(),
  subtask_id: z.string().nullable(),
  source: lessonSourceSchema,
  topic: z.string().describe("The start of the task's goal. It is searched, and never put in a prompt."),
  at: z.iso.datetime(),
});

export const lessonSchema = z
  .object({
    id: z.string(),
    kind: z.enum(['memory', 'feedback']),
    source: lessonSourceSchema.describe('Where its text came from.'),
    text: z.string(),
    agent: z.string().nullable().describe('Null for every author, which is not the planner or the reviewer.'),
    key_id: z.string().nullable().describe('The key whose tasks it is for, or null for the whole project.'),
    status: z.enum(['active', 'proposed']).describe('No agent sees a lesson while it is proposed.'),
    held_because: z.string().nullable().describe('Why it needs approval.'),
    pinned: z.boolean(),
    edited: z.boolean(),
    taught_by: z.array(teacherSchema),
    created_at: z.iso.datetime(),
    updated_at: z.iso.datetime(),
  })
  .meta({ id: 'Lesson' });

export type Lesson = z.infer<typeof lessonSchema>;
export type Teacher = z.infer<typeof teacherSchema>;

/** Something that a task would have the project learn. */
export interface Teaching extends Pick<Lesson, 'kind' | 'text' | 'agent' | 'key_id' | 'held_because'> {
  readonly teacher: Teacher;
}

export function isByModel({ source }: Pick<Lesson, 'source'>): boolean {
  return source === 'note' || source === 'reflection' || source === 'finding';
}

/** What people ask for, such as a tone or a length, seldom shares a word with the next goal. */
export function isStanding({ source }: Lesson): boolean {
  return source === 'person' || source === 'correction' || source === 'low_rating';
}

/** A person has made it their own, so it outlives the tasks that taught it. */
export function isAdopted({ source, pinned, edited }: Lesson): boolean {
  return source === 'person' || pinned || edited;
}
