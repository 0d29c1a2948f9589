import { appendFileSync, existsSync, readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, MusterError } from '../../../shared/errors.js';
import { attemptSchema, type Attempt, type Contestant } from './attempt.js';

/** What makes two runs' results comparable. */
export interface Conditions {
  readonly problems_sha256: string;
  readonly tests_given: boolean;
  readonly models: Readonly<Record<string, string>>;
  readonly max_tokens: number;
  readonly timeout_seconds: number;
}

/** A line for the conditions, and then one for each attempt as it ends, so that a kill loses only those in flight. */
export class Journal {
  readonly #path: string;
  readonly #attempts = new Map<string, Attempt>();

  constructor(folder: string, conditions: Conditions) {
    this.#path = join(folder, 'attempts.jsonl');
    const [first, ...rest] = this.#readWholeLines();
    if (first === undefined) this.#append(conditions);
    const earlier = new Map(Object.entries(first ?? conditions));
    const changed = Object.entries(conditions).filter(
      ([name, value]) => JSON.stringify(earlier.get(name)) !== JSON.stringify(value),
    );
    if (changed.length > 0) {
      const names = changed.map(([name]) => name).join(', ');
      throw new MusterError(
        'invalid_input',
        `${folder} holds a run with other conditions (${names}). Give another --out, or delete it.`,
      );
    }
    for (const [index, line] of rest.entries()) {
      const { data } = attemptSchema.safeParse(line);
      if (!data)
        throw new MusterError(
          'unreadable_data',
          `Line ${index + 2} of ${this.#path} is not an attempt. Remove it, or give another --out.`,
        );
      this.#keep(data);
    }
  }

  find(id: string, contestant: Contestant): Attempt | undefined {
    return this.#attempts.get(`${contestant} ${id}`);
  }

  record(attempt: Attempt): void {
    this.#append(attempt);
    this.#keep(attempt);
  }

  #keep(attempt: Attempt): void {
    this.#attempts.set(`${attempt.contestant} ${attempt.id}`, attempt);
  }

  #append(line: object): void {
    appendFileSync(this.#path, `${JSON.stringify(line)}\n`, { flush: true });
  }

  /** Drops a last line that a crash cut short. */
  #readWholeLines(): object[] {
    if (!existsSync(this.#path)) return [];
    const bytes = readFileSync(this.#path);
    truncateSync(this.#path, bytes.lastIndexOf('\n') + 1);
    try {
      return bytes
        .toString()
        .split('\n')
        .slice(0, -1)
        .map((line) => JSON.parse(line) as object);
    } catch (cause) {
      throw new MusterError(
        'unreadable_data',
        `${this.#path} is damaged: ${messageOf(cause)}. Give another --out.`,
        { cause },
      );
    }
  }
}
