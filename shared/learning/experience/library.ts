/** What a library of experience holds, and the only ways in which a teacher may change it. */
import { z } from 'zod';
import { invalidInput, type MusterError } from '../../errors.js';

export const EXPERIENCE_LIMITS = {
  lessonCharacters: 240,
  lessonsPerAgent: 20,
  lessons: 40,
  changes: 10,
  noteCharacters: 1_000,
  problemCharacters: 100,
  sourcesPerLesson: 3,
  tasksPerSource: 5,
  versions: 100,
  trialRollouts: 500,
} as const;

export const lessonTextSchema = z
  .string()
  .max(EXPERIENCE_LIMITS.lessonCharacters)
  .regex(/\S/, 'is empty; say what the agent should do')
  .refine((text) => !/\p{Cc}/u.test(text.trim()), 'must be one line of plain text')
  .trim();

export const problemIdSchema = z.string().min(1).max(EXPERIENCE_LIMITS.problemCharacters);
export const taskIdSchema = z.string().regex(/^task_\w{1,40}$/, "give a task's id");

export const sourceSchema = z.strictObject({
  problem: problemIdSchema,
  task_ids: z
    .array(taskIdSchema)
    .min(1)
    .max(EXPERIENCE_LIMITS.tasksPerSource)
    .describe("The teacher's task, and then the rollouts that it compared."),
});

export const experienceLessonSchema = z.object({
  id: z.string(),
  agent: z.string(),
  text: z.string(),
  pinned: z.boolean().describe('No teacher may change it, and it is given first.'),
  reviewed: z.boolean().describe('Whether a person wrote, edited or pinned this text.'),
  taught_by: z.array(sourceSchema).describe('The latest groups of rollouts that shaped it.'),
});

const ids = z.array(z.string().max(20)).max(EXPERIENCE_LIMITS.lessonsPerAgent);

export const changeSchema = z.discriminatedUnion('action', [
  z.strictObject({ action: z.literal('add'), text: lessonTextSchema }),
  z.strictObject({ action: z.literal('modify'), ids: ids.length(1), text: lessonTextSchema }),
  z.strictObject({ action: z.literal('merge'), ids: ids.min(2), text: lessonTextSchema }),
  z.strictObject({ action: z.literal('drop'), ids: ids.min(1) }),
]);

export type Lesson = z.infer<typeof experienceLessonSchema>;
export type Source = z.infer<typeof sourceSchema>;
export type Change = z.infer<typeof changeSchema>;

export interface Teaching {
  readonly agent: string;
  readonly changes: readonly Change[];
  readonly taught_by: Source;
}

export interface LessonDifference {
  id: string;
  before: Lesson | null;
  after: Lesson | null;
}

/** Named for the version that first held it, so that no id is used twice, even after a rollback. */
export const lessonId = (version: number, index = 0): string => `e${version}-${index + 1}`;

export const idsOf = (change: Change): readonly string[] => ('ids' in change ? change.ids : []);

/** How many more lessons the agent may have. */
export function roomFor(agent: string, lessons: readonly Lesson[]): number {
  const own = lessons.filter((lesson) => lesson.agent === agent).length;
  return Math.min(EXPERIENCE_LIMITS.lessonsPerAgent - own, EXPERIENCE_LIMITS.lessons - lessons.length);
}

export function requireRoom(agent: string, lessons: Lesson[], field: string): Lesson[] {
  if (roomFor(agent, lessons) >= 0) return lessons;
  const { lessonsPerAgent, lessons: inAll } = EXPERIENCE_LIMITS;
  const message = `would pass the limit of ${lessonsPerAgent} lessons for an agent, or ${inAll} in all; remove some first`;
  throw invalidInput([{ field, message }]);
}

const normalised = (text: string): string =>
  text
    .toLowerCase()
    .replace(/[\s.]+/g, ' ')
    .trim();

/** Makes all the changes, or throws. What was last written comes first, since a prompt may have no room for all. */
export function teach(
  library: readonly Lesson[],
  { agent, changes, taught_by }: Teaching,
  version: number,
): Lesson[] {
  let lessons = [...library];
  for (const [index, change] of changes.entries()) {
    const refuse = (message: string): MusterError => invalidInput([{ field: `changes[${index}]`, message }]);
    const replaced = [...new Set(idsOf(change))].map((id) => {
      const lesson = lessons.find((one) => one.id === id && one.agent === agent);
      if (!lesson) throw refuse(`${JSON.stringify(id)} is not one of the lessons of "${agent}"`);
      if (lesson.pinned) throw refuse(`${id} is pinned, so only a person may change it`);
      return lesson;
    });
    lessons = lessons.filter((lesson) => !replaced.includes(lesson));
    if (change.action === 'drop') continue;
    if (lessons.some((one) => one.agent === agent && normalised(one.text) === normalised(change.text)))
      continue;
    lessons.unshift({
      id: replaced[0]?.id ?? lessonId(version, index),
      agent,
      text: change.text,
      pinned: false,
      reviewed: false,
      taught_by: [taught_by, ...replaced.flatMap((lesson) => lesson.taught_by)].slice(
        0,
        EXPERIENCE_LIMITS.sourcesPerLesson,
      ),
    });
  }
  if (differencesOf(library, lessons).length === 0)
    throw invalidInput([{ field: 'changes', message: 'say only what the library says already' }]);
  return requireRoom(agent, lessons, 'changes');
}

/** The lessons that were added, removed, reworded, pinned or unpinned. */
export function differencesOf(from: readonly Lesson[], to: readonly Lesson[]): LessonDifference[] {
  return [...new Set([...to, ...from].map(({ id }) => id))]
    .map((id) => ({
      id,
      before: from.find((lesson) => lesson.id === id) ?? null,
      after: to.find((lesson) => lesson.id === id) ?? null,
    }))
    .filter(({ before, after }) => before?.text !== after?.text || before?.pinned !== after?.pinned);
}

/** The problems that shaped any lesson. They can no longer be held out. */
export function problemsBehind(lessons: readonly Lesson[]): Set<string> {
  return new Set(lessons.flatMap(({ taught_by }) => taught_by.map(({ problem }) => problem)));
}
