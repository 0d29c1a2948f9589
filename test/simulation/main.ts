/** `npm run simulate`: runs many seeds, or replays one with a trace. */
import { Command, InvalidArgumentError } from 'commander';
import { simulate, type Violation } from './simulate.js';

const VIOLATIONS_SHOWN = 3;

function wholeNumber(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError('Give a whole number.');
  return Number(text);
}

function report(seed: number, violations: readonly Violation[]): void {
  for (const { rule, detail } of violations.slice(0, VIOLATIONS_SHOWN))
    console.log(`seed ${seed} breaks "${rule}": ${detail}`);
  if (violations.length > 0) process.exitCode = 1;
}

async function runMany(from: number, count: number): Promise<void> {
  const runsWith = new Map<string, number>();
  const before = process.cpuUsage();
  let failures = 0;
  for (let seed = from; seed < from + count; seed++) {
    const { violations, occurred } = await simulate(seed);
    for (const occurrence of occurred) runsWith.set(occurrence, (runsWith.get(occurrence) ?? 0) + 1);
    if (violations.length > 0) failures += 1;
    report(seed, violations);
  }
  const { user, system } = process.cpuUsage(before);
  for (const [occurrence, runs] of [...runsWith].sort())
    console.log(`${String(runs).padStart(8)} ${occurrence}`);
  const msPerSeed = ((user + system) / 1_000 / count).toFixed(1);
  console.log(`${count} seeds from ${from}: ${failures} failed, ${msPerSeed} ms of processor time each.`);
}

const { seed, seeds, from } = new Command('npm run simulate --')
  .option('--seeds <count>', 'how many seeds to run', wholeNumber, 1_000)
  .option('--from <seed>', 'the first of them', wholeNumber, 1)
  .option('--seed <seed>', 'replay this one, with a trace', wholeNumber)
  .parse()
  .opts<{ seed?: number; seeds: number; from: number }>();

if (seed === undefined) await runMany(from, seeds);
else report(seed, (await simulate(seed, { trace: console.log })).violations);
