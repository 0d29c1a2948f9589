import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { MusterError } from '../../shared/errors.js';
import { PARSERS } from './catalogue/index.js';
import { pumps, RUNS, type Parser, type Pump } from './fuzzing.js';

const CHARACTERS = 20_000;
/** At that length, a pattern that backtracks takes several times this. */
const SUSPECT_MS = 30;
/** For four times the length. Linear time gives 4, and quadratic 16. */
const MAX_GROWTH = 10;
/** Only this can interrupt a pattern that would never finish. */
const PATIENCE = { timeout: 30_000 };

async function processorMs(
  parser: Parser,
  { before, part, after }: Pump,
  characters: number,
): Promise<number> {
  const text = before + part.repeat(characters / part.length) + after;
  const started = process.cpuUsage();
  try {
    await runInNewContext('read(text)', { read: parser.read, text }, PATIENCE);
  } catch (error) {
    if (!(error instanceof (parser.refusal ?? MusterError))) throw error;
  }
  return process.cpuUsage(started).user / 1_000;
}

async function isLinear(parser: Parser, pump: Pump): Promise<boolean> {
  if (parser.maxCharacters) return (await processorMs(parser, pump, parser.maxCharacters)) < 1_500;
  const shortMs = await processorMs(parser, pump, CHARACTERS);
  if (shortMs < SUSPECT_MS) return true;
  return (await processorMs(parser, pump, 4 * CHARACTERS)) < MAX_GROWTH * shortMs;
}

/** A collection of garbage can spoil one measurement. */
const holds = async (parser: Parser, pump: Pump): Promise<boolean> =>
  (await isLinear(parser, pump)) || isLinear(parser, pump);

it.each(Object.entries(PARSERS))(
  '%s: time grows in line with the length',
  { timeout: RUNS.numRuns * 5_000 },
  async (_, parser) => {
    await fc.assert(
      fc.asyncProperty(pumps(parser), (pump) => holds(parser, pump)),
      { ...RUNS, endOnFailure: true },
    );
  },
);

it('would notice a parser whose time grows with the square of the length', async () => {
  // It spends by the clock, since what a real pattern takes depends on the machine.
  const read = (text: string) => {
    const [started, dueMs] = [process.cpuUsage(), 3 * SUSPECT_MS * (text.length / CHARACTERS) ** 2];
    while (process.cpuUsage(started).user < dueMs * 1_000) /^\d*\.?\d+$/.test(text.slice(-500));
  };

  expect(await holds({ read, samples: [] }, { before: '', part: '0', after: '?' })).toBe(false);
});
