import { appendFileSync, existsSync, mkdirSync, readFileSync, truncateSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import type { z } from 'zod';
import { messageOf, MusterError } from '../../../shared/errors.js';
import { reasonOf } from '../input/files.js';

export interface JournalFormat<Entry> {
  readonly schema: z.ZodType<Entry>;
  /** As in "an attempt". */
  readonly noun: string;
  readonly keyOf: (entry: Entry) => readonly string[];
}

/** The folder for a run's journal and report. Default: the problem file's name, with the command's. */
export function makeFolder(out: string | undefined, file: string, command: string): string {
  const path = out ?? `${basename(file).replace(/(\.\w+)?(\.gz)?$/, '')}-${command}`;
  try {
    mkdirSync(path, { recursive: true });
    return path;
  } catch (cause) {
    throw new MusterError('invalid_input', `Cannot make the folder --out ${path}: ${reasonOf(cause)}.`, {
      cause,
    });
  }
}

/** A line for the run's conditions, and then one for each entry as it ends, so that a kill loses only those in flight. */
export class Journal<Entry extends object> {
  readonly #entries = new Map<string, Entry>();

  constructor(
    private readonly path: string,
    conditions: object,
    private readonly format: JournalFormat<Entry>,
  ) {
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
        `${dirname(path)} holds a run with other conditions (${names}). Give another --out, or delete it.`,
      );
    }
    for (const [index, line] of rest.entries()) {
      const { data } = format.schema.safeParse(line);
      if (!data)
        throw new MusterError(
          'unreadable_data',
          `Line ${index + 2} of ${path} is not ${format.noun}. Remove it, or give another --out.`,
        );
      this.#keep(data);
    }
  }

  get entries(): Entry[] {
    return [...this.#entries.values()];
  }

  find(...key: readonly string[]): Entry | undefined {
    return this.#entries.get(JSON.stringify(key));
  }

  record(entry: Entry): void {
    this.#append(entry);
    this.#keep(entry);
  }

  #keep(entry: Entry): void {
    this.#entries.set(JSON.stringify(this.format.keyOf(entry)), entry);
  }

  #append(line: object): void {
    appendFileSync(this.path, `${JSON.stringify(line)}\n`, { flush: true });
  }

  /** Drops a last line that a crash cut short. */
  #readWholeLines(): object[] {
    if (!existsSync(this.path)) return [];
    const bytes = readFileSync(this.path);
    truncateSync(this.path, bytes.lastIndexOf('\n') + 1);
    try {
      return bytes
        .toString()
        .split('\n')
        .slice(0, -1)
        .map((line) => JSON.parse(line) as object);
    } catch (cause) {
      throw new MusterError(
        'unreadable_data',
        `${this.path} is damaged: ${messageOf(cause)}. Give another --out.`,
        { cause },
      );
    }
  }
}
