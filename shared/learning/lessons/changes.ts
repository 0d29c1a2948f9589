/** The rules by which lessons come, change and go. */
import { randomUUID } from 'node:crypto';
import { wrongState } from '../../domain/guards.js';
import { MusterError } from '../../errors.js';
import { derivedId } from '../../hash.js';
import type { Change, Kept, LessonBook } from './book.js';
import { isAdopted, isByModel, LESSON_LIMITS, type Lesson, type Teacher, type Teaching } from './lesson.js';
import { dropUses } from './uses.js';
import { fingerprintOf } from './words.js';

export type LessonDraft = Pick<Lesson, 'kind' | 'text' | 'agent' | 'key_id' | 'pinned'>;
export type LessonEdit = Partial<Omit<LessonDraft, 'kind'>>;

const ACTIVE = { status: 'active', held_because: null } as const;

const timeOf = ({ storage }: LessonBook): string => new Date(storage.clock.now()).toISOString();

export function requireLesson(book: LessonBook, id: string): Lesson {
  const kept = book.kept.get(id);
  if (!kept) throw new MusterError('not_found', `There is no lesson ${JSON.stringify(id)}.`);
  return kept.lesson;
}

function keep(book: LessonBook, lesson: Omit<Lesson, 'updated_at'>): Kept {
  const isNewlyPinned = lesson.pinned && !book.kept.get(lesson.id)?.lesson.pinned;
  if (isNewlyPinned && book.lessons.filter(({ pinned }) => pinned).length >= LESSON_LIMITS.pinned)
    throw wrongState(`${LESSON_LIMITS.pinned} lessons are pinned, which is the most. Unpin one first.`);
  return { lesson: { ...lesson, updated_at: timeOf(book) }, fingerprint: fingerprintOf(lesson) };
}

function bury(book: LessonBook, { id, taught_by }: Lesson, fingerprint: string | null = null): Change {
  const teachers = taught_by.map((teacher) => teacher.id);
  return { grave: { id, teachers, fingerprint, at_ms: book.storage.clock.now() } };
}

/** Commits until `next` has no more to change. */
async function commitAll(book: LessonBook, next: () => Change | undefined): Promise<void> {
  for (let change; (change = await book.commit(next));)
    if ('grave' in change) await dropUses(book, change.grave.id);
}

function twinOf(book: LessonBook, draft: Pick<Lesson, 'text' | 'agent' | 'key_id'>): Lesson | undefined {
  const wanted = fingerprintOf(draft);
  return [...book.kept.values()].find(({ fingerprint }) => fingerprint === wanted)?.lesson;
}

/** Proposals go first, then what models wrote, then what people did; of each, the longest unchanged. */
function evict(book: LessonBook): Promise<void> {
  return commitAll(book, () => {
    const loose = book.lessons.filter(({ pinned }) => !pinned);
    const proposed = loose.filter(({ status }) => status === 'proposed');
    if (book.kept.size <= LESSON_LIMITS.lessons && proposed.length <= LESSON_LIMITS.proposed)
      return undefined;
    const victim = proposed[0] ?? loose.find((lesson) => isByModel(lesson) && !lesson.edited) ?? loose[0];
    return victim && bury(book, victim);
  });
}

function wasTaught(book: LessonBook, teaching: Teaching): boolean {
  const { teacher } = teaching;
  const unwanted = isByModel(teacher) && fingerprintOf(teaching);
  return (
    book.lessons.some(({ taught_by }) => taught_by.some(({ id }) => id === teacher.id)) ||
    [...book.graves.values()].some(
      ({ teachers, fingerprint }) => teachers.includes(teacher.id) || fingerprint === unwanted,
    )
  );
}

function learned(book: LessonBook, { teacher, ...teaching }: Teaching): Kept {
  const status = teaching.held_because === null ? 'active' : 'proposed';
  const said = { ...teaching, status, source: teacher.source } as const;
  const twin = twinOf(book, teaching);
  if (!twin) {
    const blank = { id: `les_${teacher.id}`, pinned: false, edited: false, created_at: timeOf(book) };
    return keep(book, { ...blank, ...said, taught_by: [teacher] });
  }
  // Only words that need no approval can take the place of a proposal, and no proposal changes a lesson's words.
  const isVouchedFor = twin.status === 'proposed' && status === 'active';
  const taught_by = [...twin.taught_by, teacher].slice(-LESSON_LIMITS.tasks);
  return keep(book, { ...twin, ...(isVouchedFor && said), taught_by });
}

/** The same teaching may come any number of times. */
export async function teach(book: LessonBook, teaching: Teaching): Promise<void> {
  await book.commit(() => (wasTaught(book, teaching) ? undefined : learned(book, teaching)));
  await evict(book);
}

/** A lesson goes with the last of its teachers, unless a person has made it their own. */
export function withdraw(book: LessonBook, isWithdrawn: (teacher: Teacher) => boolean): Promise<void> {
  return commitAll(book, () => {
    const lesson = book.lessons.find(({ taught_by }) => taught_by.some(isWithdrawn));
    if (!lesson) return undefined;
    const taught_by = lesson.taught_by.filter((teacher) => !isWithdrawn(teacher));
    return taught_by.length > 0 || isAdopted(lesson)
      ? keep(book, { ...lesson, taught_by })
      : bury(book, lesson);
  });
}

/** If the book has the lesson already, that one takes the person's words, so a repeated request adds nothing. */
export async function addLesson(book: LessonBook, draft: LessonDraft): Promise<Lesson> {
  const { lesson } = await book.commit(() => {
    const twin = twinOf(book, draft);
    const blank = {
      id: `les_${derivedId(randomUUID())}`,
      edited: false,
      taught_by: [],
      created_at: timeOf(book),
    };
    const pinned = draft.pinned || twin?.pinned === true;
    return keep(book, { ...(twin ?? blank), ...draft, ...ACTIVE, source: 'person', pinned });
  });
  await evict(book);
  return lesson;
}

export async function editLesson(book: LessonBook, id: string, edit: LessonEdit): Promise<Lesson> {
  const { lesson } = await book.commit(() => {
    const before = requireLesson(book, id);
    const after = { ...before, ...edit };
    return keep(book, { ...after, edited: before.edited || after.text !== before.text });
  });
  return lesson;
}

/** `seen` is the text that the person read. */
export async function approveLesson(book: LessonBook, id: string, seen: string | undefined): Promise<Lesson> {
  const { lesson } = await book.commit(() => {
    const before = requireLesson(book, id);
    if (seen !== undefined && seen !== before.text)
      throw wrongState('The lesson has changed since that text was read. Read it again before approving it.');
    return keep(book, { ...before, ...ACTIVE });
  });
  return lesson;
}

export async function deleteLesson(book: LessonBook, id: string): Promise<void> {
  await book.commit(() => {
    const lesson = requireLesson(book, id);
    return bury(book, lesson, fingerprintOf(lesson));
  });
  await dropUses(book, id);
}
