/** The caches, and the export of training data. */
import { Argument, InvalidArgumentError } from 'commander';
import { integer, pastMoment, text } from '../input/flags.js';
import { withExamples, type Define, type Definer } from './define.js';

const KINDS = ['subtasks', 'pages', 'responses'];

/** Reads a whole number with one of these units, or with none. */
function measure(units: Readonly<Record<string, number>>, example: string): (value: string) => number {
  return (value) => {
    const [, amount, unit = ''] = /^(\d{1,12})\s?([a-z]*)$/i.exec(value) ?? [];
    const factor = unit === '' ? 1 : new Map(Object.entries(units)).get(unit.toLowerCase());
    if (Number(amount) > 0 && factor) return Number(amount) * factor;
    throw new InvalidArgumentError(`Give an amount above zero, such as ${example}.`);
  };
}

const size = measure({ kib: 2 ** 10, mib: 2 ** 20, gib: 2 ** 30, kb: 1e3, mb: 1e6, gb: 1e9 }, '64MiB or 2GB');
const span = measure({ s: 1, m: 60, h: 3_600, d: 86_400 }, '90s, 30m, 12h or 7d');

export function defineCache({ group }: Definer): void {
  const { defineClient } = group('cache', "show, set and clear the project's caches");
  const define = (usage: string, summary: string, name: 'show' | 'set' | 'clear') =>
    defineClient(usage, summary, async () => (await import('../commands/cache.js'))[name]);

  withExamples(define('show', 'show their sizes, hits and savings', 'show'), 'muster cache show');
  withExamples(
    define('set', 'turn one on or off, or change its limits', 'set')
      .addArgument(new Argument('<kind>').choices(KINDS))
      .option('--on', 'use it')
      .option('--off', 'empty it, and stop using it')
      .option('--max-entries <n>', 'keep at most this many', integer(1))
      .option('--max-size <size>', 'keep at most this much, such as 64MiB', size)
      .option('--max-age <span>', 'keep each for at most this long, such as 12h', span),
    'muster cache set pages --on --max-age 6h',
    'muster cache set responses --off',
  );
  withExamples(
    define('clear', 'empty them all, or one', 'clear').addArgument(new Argument('[kind]').choices(KINDS)),
    'muster cache clear',
    'muster cache clear pages',
  );
}

export function defineExport(define: Define): void {
  withExamples(
    define(
      'export [task]',
      "write the project's or a task's conversations as JSONL training data",
      async () => (await import('../commands/export.js')).exportTraining,
    )
      .option('-o, --out <file.jsonl>', 'where to save it (default: stdout)', text)
      .option('--agent <name>', "only this agent's", text)
      .option('--since <time>', 'only of tasks begun since a time, or in the last 30m, 12h or 7d', pastMoment)
      .option('--released', 'only work that was released as it was')
      .option('--no-metadata', 'leave out the metadata, for a trainer that refuses other fields'),
    'muster export --agent code --released --out train.jsonl',
    'muster export --since 7d > week.jsonl',
  );
}
