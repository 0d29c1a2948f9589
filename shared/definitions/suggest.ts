import { closest, distance } from 'fastest-levenshtein';
import { excerpt } from '../domain/stored-text.js';

const MAX_LISTED = 40;
const MAX_WORD_CHARACTERS = 100;

export function quoted(word: string): string {
  return JSON.stringify(excerpt(word, MAX_WORD_CHARACTERS));
}

/** The known word that this one is likely a slip for. */
export function nearest(word: string, known: readonly string[]): string | undefined {
  const plain = word.slice(0, MAX_WORD_CHARACTERS).toLowerCase();
  const best = known.length > 0 ? closest(plain, known) : undefined;
  if (best !== undefined && distance(plain, best) <= Math.max(1, Math.floor(best.length / 3))) return best;
  return known.find((other) => plain.length > 3 && other.startsWith(plain));
}

/** The remedy for an unknown word: the one that was likely meant, or else the choices. */
export function suggest(word: string, known: readonly string[]): string {
  const meant = nearest(word, known);
  if (meant !== undefined) return `did you mean "${meant}"?`;
  if (known.length === 0) return 'remove it';
  const more = known.length > MAX_LISTED ? ` and ${known.length - MAX_LISTED} more` : '';
  return `use one of ${known.slice(0, MAX_LISTED).join(', ')}${more}`;
}
