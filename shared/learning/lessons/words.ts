/** How lessons are compared: with a query, and with each other. */
import { derivedId } from '../../hash.js';
import type { Lesson } from './lesson.js';

const setOf = (words: string): ReadonlySet<string> => new Set(words.split(' '));

/** Leaving these out cannot change what a lesson means. */
const FILLERS = setOf('a an the please always is are be that very really just you your');
const COMMON = setOf(
  'about after all and any as at before but by can do does each for from has have how i if in into it its ' +
    'make me must my never no not of on one only or our s should so t than their them then there these they ' +
    'this to too use was we were what when where which who why will with would',
);

/** In a script that has no spaces, each character stands for a word. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}`;
const WORD = String.raw`[${UNSPACED}]|(?:(?![${UNSPACED}])[\p{L}\p{M}\p{N}])+`;
const WORDS = new RegExp(WORD, 'gu');
const WORDS_AND_SIGNS = new RegExp(String.raw`${WORD}|!?[\p{Sm}\p{So}&*]+`, 'gu');

function stemOf(word: string): string {
  if (word.length <= 3) return word;
  return word.replace(/(?<=[^s])s$/, '').replace(/(?<=.{3})(?:ing|ied|ed|ie|e|y)$/, '');
}

function wordsOf(text: string, pattern: RegExp): string[] {
  return (text.toLowerCase().match(pattern) ?? []).filter((word) => !FILLERS.has(word));
}

/** What a text is found by. */
export function termsIn(text: string): string[] {
  return wordsOf(text, WORDS)
    .filter((word) => !COMMON.has(word))
    .map(stemOf);
}

/**
 * The same for lessons that differ only in case, punctuation, endings and filler words. A looser match,
 * such as a share of common words, would merge "indent with tabs" into "never indent with tabs".
 */
export function fingerprintOf({ text, agent, key_id }: Pick<Lesson, 'text' | 'agent' | 'key_id'>): string {
  const words = wordsOf(text, WORDS_AND_SIGNS).map(stemOf);
  return derivedId(agent ?? '', key_id ?? '', words.join(' ') || text);
}
