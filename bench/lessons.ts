/** `npm run bench:lessons [-- LESSONS]`: how fast, and how well, a worker finds its lessons in a full book. */
import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { openStore } from '../local/adapters/index.js';
import { fitAdvice } from '../shared/learning/advice.js';
import { LessonBook, type Storage } from '../shared/learning/lessons/book.js';
import { LESSON_LIMITS, type Lesson } from '../shared/learning/lessons/lesson.js';
import { recall } from '../shared/learning/lessons/recall.js';
import { fingerprintOf } from '../shared/learning/lessons/words.js';
import { systemClock } from '../shared/ports/clock.js';
import { inScratchFolder } from './processes.js';

interface Pair {
  readonly goal: string;
  readonly lesson: string;
}

const LESSONS = Number(process.argv[2] ?? LESSON_LIMITS.lessons);
const QUERIES = 300;
const TARGET_MS = 20;
const READER = { agent: 'code', isAuthor: true, key_id: 'owner' };

const read = (path: string): string => readFileSync(new URL(path, import.meta.url), 'utf8');

/** Model-labelled: each goal was written, with its lesson, by a model. */
const PAIRS = parse(read('lessons.yaml')) as Pair[];

/** The other lessons are drawn from the words of the manual, and so have the frequencies of technical prose. */
const WORDS = [
  'architecture',
  'gate',
  'models',
  'sandbox',
  'repositories',
  'environments',
  'runners',
  'aws',
].flatMap((page) => read(`../docs/${page}.md`).match(/[A-Za-z]+/g) ?? []);

let seed = 1;
function prose(length: number): string {
  return Array.from({ length }, () => WORDS[(seed = (seed * 48_271) % 2_147_483_647) % WORDS.length]).join(
    ' ',
  );
}

async function store(book: LessonBook, id: string, text: string): Promise<void> {
  const at = new Date().toISOString();
  const lesson: Lesson = {
    ...{ id, kind: 'memory', source: 'note', text, agent: READER.agent, key_id: null },
    ...{ status: 'active', held_because: null, pinned: false, edited: false, created_at: at, updated_at: at },
    taught_by: [{ id, task_id: `task_${id}`, subtask_id: 'a', source: 'note', topic: prose(12), at }],
  };
  await book.commit(() => ({ lesson, fingerprint: fingerprintOf(lesson) }));
}

/** All that a worker does: see that its book is current, search it, and cut the result to the token limit. */
async function retrieve(storage: Storage, text: string): Promise<{ ids: string[]; ms: number }> {
  const startedMs = performance.now();
  const lessons = await recall(await LessonBook.open(storage, 'default'), READER, text);
  const advice = fitAdvice([lessons.map(({ id, text }) => ({ id, text }))], 1_000);
  return { ids: advice.map(({ id }) => id), ms: performance.now() - startedMs };
}

async function time(
  storage: Storage,
  words: number,
  before?: (index: number) => Promise<void>,
): Promise<object> {
  const times: number[] = [];
  for (let index = 0; index < QUERIES; index++) {
    await before?.(index);
    times.push((await retrieve(storage, prose(words))).ms);
  }
  times.sort((a, b) => a - b);
  const at = (share: number): number => Number(times[Math.floor(share * QUERIES)]?.toFixed(1));
  if (at(0.95) >= TARGET_MS) process.exitCode = 1;
  return { median_ms: at(0.5), p95_ms: at(0.95), target: `under ${TARGET_MS} ms` };
}

function heapBytes(): number {
  gc?.();
  return process.memoryUsage().heapUsed;
}

await inScratchFolder(async (dataDir) => {
  const { records, close } = openStore(dataDir);
  // A book is kept warm for each set of adapters, so a copy of them stands for another process.
  const aProcess = (): Storage => ({ records: { ...records }, clock: systemClock });
  const writer = await LessonBook.open(aProcess(), 'default');
  for (const [index, { lesson }] of PAIRS.entries()) await store(writer, `wanted-${index}`, lesson);
  for (let index = PAIRS.length; index < LESSONS; index++) await store(writer, String(index), prose(25));

  const worker = aProcess();
  const heapBefore = heapBytes();
  const processor = process.cpuUsage();
  const cold = await retrieve(worker, prose(30));
  const { user, system } = process.cpuUsage(processor);
  const megabytes = Math.round((heapBytes() - heapBefore) / 1e6);
  const ranks: number[] = [];
  for (const [index, { goal }] of PAIRS.entries())
    ranks.push((await retrieve(worker, goal)).ids.indexOf(`wanted-${index}`));

  console.table({
    'Warm, a goal of 30 words': await time(worker, 30),
    'Warm, a goal of 1,000 words': await time(worker, 1_000),
    'Warm, after another process changed a lesson': await time(worker, 30, (index) =>
      store(writer, String(PAIRS.length + index), prose(25)),
    ),
  });
  console.log(
    `Cold, with ${LESSONS} lessons: ${Math.round(cold.ms)} ms (${Math.round((user + system) / 1_000)} ms of processor time), and ${megabytes} MB of heap.`,
  );
  const [first, given] = [
    ranks.filter((rank) => rank === 0).length,
    ranks.filter((rank) => rank >= 0).length,
  ];
  console.log(
    `Of ${PAIRS.length} model-labelled goals, the right lesson was given for ${given}, and came first for ${first}.`,
  );
  await close();
});
