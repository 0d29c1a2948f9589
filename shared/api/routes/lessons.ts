import { currentPrincipal } from '../../access/api-keys.js';
import { hasCode, invalidInput, MusterError, type Problem } from '../../errors.js';
import { LessonBook } from '../../learning/lessons/book.js';
import {
  addLesson,
  approveLesson,
  deleteLesson,
  editLesson,
  requireLesson,
  type LessonEdit,
} from '../../learning/lessons/changes.js';
import { lessonSchema, type Lesson } from '../../learning/lessons/lesson.js';
import { memoryAsMarkdown } from '../../learning/lessons/markdown.js';
import { holdsSecret } from '../../learning/lessons/secrets.js';
import { usersOf } from '../../learning/lessons/uses.js';
import { pageQueryOf, pageView } from '../paging.js';
import { route, type Caller, type Route } from '../route.js';
import { deletionSchema, pageSchema } from '../schemas/common.js';
import {
  lessonApprovalSchema,
  lessonDetailSchema,
  lessonEditSchema,
  lessonQuerySchema,
  lessonRequestSchema,
  memorySchema,
  type LessonQuery,
} from '../schemas/lesson.js';

const bookOf = ({ ports, project }: Caller): Promise<LessonBook> => LessonBook.open(ports, project);

async function keyProblems(key_id: string, { ports, project }: Caller): Promise<Problem[]> {
  try {
    await currentPrincipal(ports, project, key_id);
    return [];
  } catch (error) {
    if (!hasCode(error, 'unauthorized')) throw error;
    return [{ field: 'key_id', message: 'is not a valid key of this project; see `muster keys list`' }];
  }
}

/** A lesson for an agent or a key that does not exist would be kept, and never given. */
async function requireFit({ text, agent, key_id }: LessonEdit, caller: Caller): Promise<void> {
  const problems = key_id ? await keyProblems(key_id, caller) : [];
  if (agent && !(await caller.agents.roles()).has(agent))
    problems.push({
      field: 'agent',
      message: `there is no agent ${JSON.stringify(agent)}; see \`muster agents list\``,
    });
  if (text && (await holdsSecret(text)))
    problems.push({ field: 'text', message: 'seems to hold a key or a password; leave that out' });
  if (problems.length > 0) throw invalidInput(problems);
}

async function findLessons(book: LessonBook, { q, task_id, ...wanted }: LessonQuery): Promise<Lesson[]> {
  const found = q?.trim()
    ? (await book.index()).search(q).flatMap((id) => book.kept.get(id)?.lesson ?? [])
    : book.lessons.sort((a, b) => (placeOf(a) < placeOf(b) ? 1 : -1));
  const fields = (['agent', 'kind', 'status', 'key_id', 'pinned'] as const).filter(
    (field) => wanted[field] !== undefined,
  );
  return found.filter(
    (lesson) =>
      fields.every((field) => lesson[field] === wanted[field]) &&
      (task_id === undefined || lesson.taught_by.some((teacher) => teacher.task_id === task_id)),
  );
}

/** It never changes, so a page follows on from the last even if lessons were edited or deleted in between. */
const placeOf = ({ created_at, id }: Lesson): string => `${created_at}#${id}`;

export const lessonRoutes: readonly Route[] = [
  route({
    method: 'get',
    path: '/lessons',
    name: 'listLessons',
    summary: 'List lessons, newest first, or search them',
    query: lessonQuerySchema,
    response: pageSchema(lessonSchema),
    async handle({ query }, caller) {
      const { after, limit } = pageQueryOf(query);
      const found = await findLessons(await bookOf(caller), query);
      const isSearch = Boolean(query.q?.trim());
      const skipped = isSearch
        ? Number(after) || 0
        : found.filter((lesson) => after && placeOf(lesson) >= after).length;
      const items = found.slice(skipped, skipped + limit);
      const last = skipped + limit < found.length && items.at(-1);
      return pageView({ items, next: last ? (isSearch ? String(skipped + limit) : placeOf(last)) : null });
    },
  }),
  route({
    method: 'post',
    path: '/lessons',
    name: 'addLesson',
    summary: 'Write a lesson; if the same one is there, it is given back',
    body: lessonRequestSchema,
    status: 201,
    response: lessonSchema,
    async handle({ body }, caller) {
      await requireFit(body, caller);
      return addLesson(await bookOf(caller), body);
    },
  }),
  route({
    method: 'post',
    path: '/lessons/{lesson_id}/approve',
    name: 'approveLesson',
    summary: 'Let agents be given a lesson that was only proposed',
    body: lessonApprovalSchema,
    response: lessonSchema,
    handle: async ({ params, body }, caller) =>
      approveLesson(await bookOf(caller), params.lesson_id, body.text),
  }),
  route({
    method: 'get',
    path: '/lessons/{lesson_id}',
    name: 'getLesson',
    summary: 'Read a lesson, with the tasks that taught it and that used it',
    response: lessonDetailSchema,
    async handle({ params: { lesson_id } }, caller) {
      const book = await bookOf(caller);
      return { ...requireLesson(book, lesson_id), used_by: await usersOf(book, lesson_id) };
    },
  }),
  route({
    method: 'put',
    path: '/lessons/{lesson_id}',
    name: 'editLesson',
    summary: 'Reword, readdress, pin or unpin a lesson; what is left out stays',
    body: lessonEditSchema,
    response: lessonSchema,
    async handle({ params, body }, caller) {
      await requireFit(body, caller);
      return editLesson(await bookOf(caller), params.lesson_id, body);
    },
  }),
  route({
    method: 'delete',
    path: '/lessons/{lesson_id}',
    name: 'deleteLesson',
    summary: 'Delete a lesson, or turn down one that was proposed',
    response: deletionSchema,
    async handle({ params: { lesson_id } }, caller) {
      await deleteLesson(await bookOf(caller), lesson_id);
      return { id: lesson_id, deleted: true } as const;
    },
  }),
  route({
    method: 'get',
    path: '/memory/{name}',
    name: 'exportMemory',
    summary: "Export an agent's own lessons as Markdown",
    response: memorySchema,
    async handle({ params: { name: agent } }, caller) {
      const lessons = await findLessons(await bookOf(caller), { agent });
      // The memory of an agent that was removed can still be had.
      if (lessons.length === 0 && !(await caller.agents.roles()).has(agent))
        throw new MusterError('not_found', `There is no agent ${JSON.stringify(agent)}.`);
      return { agent, markdown: memoryAsMarkdown(agent, lessons) };
    },
  }),
];
