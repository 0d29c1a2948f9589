/** A BM25 index of lessons, which is kept up to date one lesson at a time. */
import MiniSearch from 'minisearch';
import type { Lesson } from './lesson.js';
import { termsIn } from './words.js';

interface Document {
  readonly id: string;
  readonly text: string;
  readonly topics: string;
}

/** A search costs as much as its terms have lessons, and the rarest terms say the most. */
const MAX_TERMS = 32;
const MAX_POSTINGS = 1_000;

function documentOf({ id, text, taught_by }: Lesson): Document {
  const topics = new Set(taught_by.flatMap(({ topic }) => termsIn(topic)));
  return { id, text: termsIn(text).join(' '), topics: [...topics].join(' ') };
}

const split = (terms: string): string[] => terms.split(' ').filter(Boolean);

export class LessonIndex {
  readonly #index = new MiniSearch<Document>({
    fields: ['text', 'topics'],
    tokenize: split,
    processTerm: (term) => term,
    searchOptions: { boost: { text: 2 } },
  });
  /** How many lessons have each term. */
  readonly #frequencies = new Map<string, number>();

  add(lesson: Lesson): void {
    const document = documentOf(lesson);
    this.#index.add(document);
    this.#count(document, 1);
  }

  /** The lesson must be just as it was added. */
  remove(lesson: Lesson): void {
    const document = documentOf(lesson);
    this.#index.remove(document);
    this.#count(document, -1);
  }

  /** For a person's few words: every lesson that has one of them, or a word that begins so. The best come first. */
  search(words: string): string[] {
    return this.#index.search(termsIn(words).join(' '), { prefix: true }).map(({ id }) => id as string);
  }

  /** For a text of any length, in bounded time. The best come first. */
  relevantTo(text: string, isWanted: (id: string) => boolean): string[] {
    let postings = 0;
    const terms = [...new Set(termsIn(text))]
      .map((term) => ({ term, frequency: this.#frequencies.get(term) ?? 0 }))
      .filter(({ frequency }) => frequency > 0)
      .sort((a, b) => a.frequency - b.frequency)
      .slice(0, MAX_TERMS)
      .filter(({ frequency }) => (postings += frequency) <= MAX_POSTINGS);
    // MiniSearch multiplies a score by the number of terms that matched, which puts two common words above a rare one.
    return this.#index
      .search(terms.map(({ term }) => term).join(' '), {
        boostDocument: (id) => Number(isWanted(id as string)),
      })
      .map(({ id, score, queryTerms }) => ({ id: id as string, score: score / queryTerms.length }))
      .sort((a, b) => b.score - a.score)
      .map(({ id }) => id);
  }

  #count({ text, topics }: Document, change: number): void {
    for (const term of new Set(split(`${text} ${topics}`))) {
      const frequency = (this.#frequencies.get(term) ?? 0) + change;
      if (frequency > 0) this.#frequencies.set(term, frequency);
      else this.#frequencies.delete(term);
    }
  }
}
