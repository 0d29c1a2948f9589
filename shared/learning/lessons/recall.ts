/** Chooses the lessons for one execution. */
import type { AgentContext } from '../../agents/context.js';
import type { LearningTerms } from '../../domain/learning.js';
import { isWorker } from '../../domain/subtask.js';
import type { Advice } from '../advice.js';
import { LessonBook } from './book.js';
import { isStanding, type Lesson, type LessonSource } from './lesson.js';

export interface Reader {
  readonly agent: string;
  /** Whether it does a task's work, and so takes the lessons that are for every author. */
  readonly isAuthor: boolean;
  readonly key_id: string;
}

const MAX_RELEVANT = 12;
const MAX_STANDING = 5;
const MAX_QUERY_CHARACTERS = 4_000;

/** Their words are about a piece of work, and would puzzle a reader who was not told so. */
const QUOTED: readonly LessonSource[] = ['finding', 'correction', 'low_rating', 'high_rating'];

/** The pinned lessons, then those that best match the text, then the latest that people asked for. */
export async function recall(book: LessonBook, reader: Reader, text: string): Promise<Lesson[]> {
  const isForReader = ({ status, agent, key_id }: Lesson): boolean =>
    status === 'active' &&
    (agent === null ? reader.isAuthor : agent === reader.agent) &&
    (key_id === null || key_id === reader.key_id);
  const pinned: Lesson[] = [];
  const standing: Lesson[] = [];
  let hasOthers = false;
  for (const { lesson } of book.kept.values()) {
    if (!isForReader(lesson)) continue;
    hasOthers ||= !lesson.pinned;
    if (lesson.pinned) pinned.push(lesson);
    else if (isStanding(lesson)) standing.push(lesson);
  }
  if (!hasOthers) return pinned;

  const loose = (id: string): Lesson | undefined => {
    const lesson = book.kept.get(id)?.lesson;
    return lesson && !lesson.pinned && isForReader(lesson) ? lesson : undefined;
  };
  const relevant = (await book.index())
    .relevantTo(text, (id) => loose(id) !== undefined)
    .slice(0, MAX_RELEVANT)
    .flatMap((id) => loose(id) ?? []);
  return [...new Set([...pinned, ...relevant, ...standing.slice(-MAX_STANDING).reverse()])];
}

/** Practice gets none, so that what it measures is not moved by them. */
export async function lessonAdvice(
  context: AgentContext,
  { practice, key_id }: LearningTerms,
): Promise<Advice[]> {
  if (practice) return [];
  const { execution, agent, storage, phrase } = context;
  const { dispatch, task } = execution;
  const query = [dispatch.instructions, dispatch.goal].map((text) => text.slice(0, MAX_QUERY_CHARACTERS));
  const book = await LessonBook.open(storage, task.project);
  const lessons = await recall(
    book,
    { agent: agent.name, isAuthor: isWorker(dispatch), key_id },
    query.join('\n'),
  );
  return lessons.map(({ id, text, source, edited, pinned }) => ({
    id,
    text: QUOTED.includes(source) && !edited ? phrase(`lesson_${source}`, { text }) : text,
    ...(pinned && { pinned }),
  }));
}
