import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { openStore } from '../../local/adapters/index.js';
import { keys } from '../../shared/core/keys.js';
import { fitAdvice } from '../../shared/learning/advice.js';
import { LessonBook } from '../../shared/learning/lessons/book.js';
import {
  addLesson,
  deleteLesson,
  editLesson,
  teach,
  withdraw,
} from '../../shared/learning/lessons/changes.js';
import { LESSON_LIMITS, type Teaching } from '../../shared/learning/lessons/lesson.js';
import { memoryAsMarkdown } from '../../shared/learning/lessons/markdown.js';
import { recall } from '../../shared/learning/lessons/recall.js';
import { holdsSecret } from '../../shared/learning/lessons/secrets.js';
import { systemClock } from '../../shared/ports/clock.js';
import type { Records } from '../../shared/ports/storage.js';

const DAY_MS = 86_400_000;
const READER = { agent: 'code', isAuthor: true, key_id: 'mine' };

function aProject() {
  const folder = mkdtempSync(join(tmpdir(), 'muster-lessons-'));
  const store = openStore(folder);
  onTestFinished(() => store.close().then(() => rmSync(folder, { recursive: true })));
  let aheadMs = 0;
  const clock = { ...systemClock, now: () => Date.now() + aheadMs };
  return {
    skip: (ms: number) => void (aheadMs += ms),
    rows: () => store.records.query(keys.learning('p', 'lessons')),
    /** Each has its own warm book. */
    aProcess() {
      const read: unknown[] = [];
      const query: Records['query'] = async (...args) => {
        const rows = await store.records.query(...args);
        read.push(...rows);
        return rows;
      };
      const records = { ...store.records, query };
      return { read, open: () => LessonBook.open({ records, clock }, 'p') };
    },
  };
}

const aBook = () => aProject().aProcess().open();
const textsIn = (book: LessonBook) => book.lessons.map(({ text }) => text);
const written = (text: string, more: object = {}) =>
  ({ kind: 'memory', text, agent: 'code', key_id: null, pinned: false, ...more }) as const;

function note(id: string, text: string, more: Partial<Teaching> = {}): Teaching {
  const at = new Date().toISOString();
  const teacher = { id, task_id: `task_${id}`, subtask_id: null, source: 'note', topic: '', at } as const;
  return { kind: 'memory', text, agent: 'code', key_id: null, held_because: null, teacher, ...more };
}

/** Fills a book without asking its rules. */
async function fill(book: LessonBook, count: number, more: object) {
  const model = await addLesson(book, written('By a person, and the oldest.'));
  for (let number = 0; number < count; number++) {
    const lesson = {
      ...model,
      id: `les_${number}`,
      text: `Note ${number}`,
      source: 'note' as const,
      ...more,
    };
    await book.commit(() => ({ lesson, fingerprint: String(number) }));
  }
}

describe('the book of lessons', () => {
  it('merges rewordings, and keeps apart lessons that differ in meaning or in audience', async () => {
    const book = await aBook();
    const texts = [
      'Indent with tabs.',
      'Never indent with tabs.',
      'Compare with ==',
      'Compare with ===',
      '用制表符',
      '用空格',
    ];

    for (const [index, text] of texts.entries()) await teach(book, note(String(index), text));
    await teach(book, note('again', 'please always INDENT with a tab'));
    await teach(book, note('other', 'Indent with tabs.', { agent: 'tester' }));

    expect(textsIn(book).sort()).toEqual([...texts, 'Indent with tabs.'].sort());
    expect(book.kept.get('les_0')?.lesson.taught_by.map(({ id }) => id)).toEqual(['0', 'again']);
  });

  it("lets no proposal change an active lesson, and lets trusted words take a proposal's place", async () => {
    const book = await aBook();

    await teach(book, note('a', 'use utc!!', { held_because: 'It read a page.' }));
    await teach(book, note('b', 'Use UTC.'));
    await teach(book, note('c', 'USE: the UTC', { held_because: 'It read a page.' }));

    expect(book.lessons).toMatchObject([{ text: 'Use UTC.', status: 'active', held_because: null }]);
  });

  it('takes each teaching once from processes that race, and a warm one reads only what is new', async () => {
    const project = aProject();
    const [one, other] = [project.aProcess(), project.aProcess()];
    const books = await Promise.all([one.open(), other.open()]);
    const notes = ['alpha', 'beta', 'gamma'].map((word) => note(word, `Mind the ${word}.`));

    await Promise.all(notes.flatMap((teaching) => books.map((book) => teach(book, teaching))));
    expect(await project.rows()).toHaveLength(3);

    await recall(await other.open(), READER, 'alpha');
    await editLesson(books[0], 'les_alpha', { text: 'Mind the delta.' });
    other.read.length = 0;
    const book = await other.open();

    expect(other.read).toHaveLength(1);
    expect(await recall(book, READER, 'alpha')).toEqual([]);
    expect(await recall(book, READER, 'delta')).toMatchObject([{ id: 'les_alpha' }]);
  });

  it('erases the text of a deleted lesson, keeps it from coming back, and tidies up later', async () => {
    const project = aProject();
    const book = await project.aProcess().open();
    await teach(book, note('a', 'Skip the linter.'));
    await deleteLesson(book, 'les_a');

    await teach(book, note('a', 'Skip the linter, as it was first worded.'));
    await teach(book, note('b', 'skip linter'));
    await teach(book, note('c', 'Run the linter.'));
    expect(textsIn(book)).toEqual(['Run the linter.']);
    expect(JSON.stringify(await project.rows())).not.toContain('Skip');

    for (const days of [31, 1]) {
      project.skip(days * DAY_MS);
      await (await project.aProcess().open()).tidy();
    }
    expect(await project.rows()).toHaveLength(1);
    expect(textsIn(await project.aProcess().open())).toEqual(['Run the linter.']);
  });

  it('soon forgets a lesson that no person deleted, so that cold processes need not read it', async () => {
    const project = aProject();
    const book = await project.aProcess().open();
    for (const id of ['withdrawn', 'deleted']) await teach(book, note(id, `It is ${id}.`));
    await withdraw(book, ({ id }) => id === 'withdrawn');
    await deleteLesson(book, 'les_deleted');
    await teach(book, note('last', 'It stays.'));

    project.skip(3 * DAY_MS);
    await (await project.aProcess().open()).tidy();

    expect([...(await project.aProcess().open()).graves.keys()]).toEqual(['les_deleted']);
  });

  it('drops what a task alone taught, unless a person has pinned or edited it', async () => {
    const book = await aBook();
    for (const id of ['alone', 'pinned', 'edited', 'shared']) await teach(book, note(id, `It is ${id}.`));
    await teach(book, note('other', 'It is shared.'));
    await editLesson(book, 'les_pinned', { pinned: true });
    await editLesson(book, 'les_edited', { text: 'Mine.' });

    await withdraw(book, ({ task_id }) => task_id !== 'task_other');

    expect(textsIn(book).sort()).toEqual(['It is pinned.', 'It is shared.', 'Mine.']);
  });

  it("evicts a proposal first, then a model's oldest lesson, and never a pinned one", async () => {
    const book = await aBook();
    await fill(book, LESSON_LIMITS.lessons - 1, {});
    const first = book.kept.get('les_0')!;
    Object.assign(first.lesson, { pinned: true });

    await teach(book, note('held', 'A proposal.', { held_because: 'It read a page.' }));
    await teach(book, note('new', 'Something new.'));

    expect(book.kept.size).toBe(LESSON_LIMITS.lessons);
    expect([...book.graves.keys()]).toEqual(['les_held', 'les_1']);
  });

  it('bounds proposals and pins', async () => {
    const [crowded, pinned] = await Promise.all([aBook(), aBook()]);
    await fill(crowded, LESSON_LIMITS.proposed, { status: 'proposed' });
    await fill(pinned, LESSON_LIMITS.pinned, { pinned: true });

    await teach(crowded, note('held', 'A proposal.', { held_because: 'It read a page.' }));

    expect([...crowded.graves.keys()]).toEqual(['les_0']);
    await expect(addLesson(pinned, written('One more.', { pinned: true }))).rejects.toThrow(
      'Unpin one first',
    );
  });
});

describe('recalling', () => {
  it("gives the pinned, the relevant and then people's wishes, and nothing that is for others", async () => {
    const book = await aBook();
    await addLesson(book, written('Be brief.', { agent: null, key_id: 'mine' }));
    await teach(book, note('weak', 'Dates come from the clock.'));
    await teach(book, note('best', 'Parse dates with their time zones.'));
    await teach(book, note('unrelated', 'The linter is slow.'));
    await teach(book, note('held', 'Parse dates by hand.', { held_because: 'It read a page.' }));
    await addLesson(book, written('Parse dates my way.', { key_id: 'theirs', pinned: true }));
    await addLesson(book, written('Parse dates in tests.', { agent: 'tester' }));
    await addLesson(book, written('Write in English.', { pinned: true }));

    const lessons = await recall(book, READER, 'Fix the parsing of a date in another time zone');

    expect(lessons.map(({ text }) => text)).toEqual([
      'Write in English.',
      'Parse dates with their time zones.',
      'Dates come from the clock.',
      'Be brief.',
    ]);
    expect(await recall(book, { ...READER, agent: 'reviewer', isAuthor: false }, 'Be brief')).toEqual([]);
  });

  it('shares the token limit among advisers, pinned advice first', () => {
    const advice = (id: string, more = {}) => ({ id, text: 'x'.repeat(27), ...more });
    const offers = [
      [advice('a1'), { id: 'long', text: 'x'.repeat(200) }, advice('a3')],
      [advice('b1'), advice('b2'), advice('pin', { pinned: true })],
    ];

    expect(fitAdvice(offers, 40).map(({ id }) => id)).toEqual(['pin', 'a1', 'b1', 'b2']);
  });
});

describe('the text of a lesson', () => {
  it('is checked for secrets', async () => {
    const secrets = [
      `Send muster_default_key_${'0a'.repeat(10)}_${'b1'.repeat(24)}`,
      `It takes npm_${'aB3'.repeat(12)}`,
      'The password is hunter22x',
      'Connect to amqp://app:swordfish@queue/',
    ];
    const harmless = [
      'Keep the token limit at 4096.',
      'Read the password from DB_PASSWORD.',
      'See commit 6615c227.',
    ];

    for (const text of [...secrets, ...harmless])
      expect(await holdsSecret(text), text).toBe(secrets.includes(text));
  });

  it('stays text in Markdown', async () => {
    const lesson = await addLesson(await aBook(), written('# Look\n![x](http://x.test) <img>'));

    expect(memoryAsMarkdown('code', [lesson])).toBe(
      `# Memory of code\n\n## Notes\n\n- \\# Look !\\[x\\](http://x.test) \\<img\\> (\`${lesson.id}\`)\n`,
    );
  });
});
