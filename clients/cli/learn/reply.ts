/** Reads a teacher's reply, and takes from it what may not become a lesson. */
import { z } from 'zod';
import {
  changeSchema,
  EXPERIENCE_LIMITS,
  idsOf,
  type Change,
  type Lesson,
} from '../../../shared/learning/experience/library.js';
import { parseStructured, type Parsed } from '../../../shared/models/structured.js';

export interface Vetted {
  readonly difference: string;
  readonly changes: Change[];
  /** Why each of the other changes was left out. */
  readonly refusals: string[];
}

export interface Bounds {
  readonly lessons: readonly Lesson[];
  /** Hidden tests, and what tools said. */
  readonly forbidden: readonly string[];
}

const CHANGE_FIELDS = ['action', 'ids', 'text'];

/** Small models add fields of their own, and give one change where a list is wanted. Neither leaves any doubt. */
const wantedChange = z.preprocess(
  (change) =>
    typeof change === 'object' && change !== null
      ? Object.fromEntries(Object.entries(change).filter(([field]) => CHANGE_FIELDS.includes(field)))
      : change,
  changeSchema,
);

const replySchema = z.object({
  difference: z.string(),
  changes: z.preprocess((changes) => [changes].flat(), z.array(wantedChange).max(EXPERIENCE_LIMITS.changes)),
});

/** This many in a row are a quotation, and no coincidence. A test's data is mostly numbers. */
const QUOTED_WORDS = 6;
const QUOTED_NUMBERS = 3;
const ADDRESS = /\b[a-z][a-z\d+.-]*:\/\/\S/i;

/** Case, spacing and punctuation are ignored, so that none of them disguises a quotation. */
const wordsOf = (text: string): string[] =>
  text
    .normalize('NFKC')
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu) ?? [];

const runsOf = (words: readonly string[], length: number): string[] =>
  words.slice(length - 1).map((_, at) => ` ${words.slice(at, at + length).join(' ')} `);

function quotes(text: string, sources: readonly string[]): boolean {
  const words = wordsOf(text);
  const numbers = runsOf(words, QUOTED_NUMBERS).filter((run) => /^[\d ]+$/.test(run));
  const runs = [...runsOf(words, QUOTED_WORDS), ...numbers];
  return sources
    .map((source) => ` ${wordsOf(source).join(' ')} `)
    .some((all) => runs.some((run) => all.includes(run)));
}

function objectionTo(change: Change, { lessons, forbidden }: Bounds): string | undefined {
  const pinned = lessons.find(({ id, pinned }) => pinned && idsOf(change).includes(id));
  if (pinned) return `${pinned.id} is pinned, and was spared.`;
  if (change.action === 'drop') return undefined;
  if (ADDRESS.test(change.text)) return 'A lesson held an address, and was left out.';
  if (quotes(change.text, forbidden))
    return "A lesson quoted a hidden test or a tool's output, and was left out.";
  return undefined;
}

export function vetReply(text: string, bounds: Bounds): Parsed<Vetted> {
  const parsed = parseStructured(text, replySchema);
  if (!parsed.ok) return parsed;
  const { difference, changes } = parsed.value;
  const objections = changes.map((change) => objectionTo(change, bounds));
  return {
    ok: true,
    value: {
      difference,
      changes: changes.filter((_, index) => objections[index] === undefined),
      refusals: objections.filter((objection) => objection !== undefined),
    },
  };
}
