/** `npm run rehearse [-- STAGE [FILTER...]]`. See docs/rehearsal.md. */
import { createWriteStream, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { messageOf } from '../../shared/errors.js';
import { rehearseCost } from './cost/report.js';
import type { Venue } from './deployment.js';
import { rehearseJourneys } from './journeys.js';
import { HOST } from './loopback.js';
import { openModelRoute } from './model-route.js';
import { rehearsePlants } from './plants.js';
import { synthesize } from './stack/synthesize.js';
import { CACHE, installTools, ROOT } from './tools.js';

const STAGES: Readonly<Record<string, (venue: Venue, filters: readonly string[]) => Promise<string[]>>> = {
  journeys: rehearseJourneys,
  plants: rehearsePlants,
  cost: rehearseCost,
};

const TRANSCRIPT = join(CACHE, 'transcript.log');

async function prepare(signal: AbortSignal): Promise<Venue> {
  const tools = installTools();
  const folder = mkdtempSync(join(tmpdir(), 'muster-rehearsal-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  const models = await openModelRoute(signal);
  const settings = {
    OPENAI_BASE_URL: `http://${HOST}:${models.port}/v1`,
    MUSTER_ALLOW_HOSTS: `${HOST}:${models.port}`,
    MUSTER_ACCEPT_EVENTS: 'acme.tickets=default',
    MUSTER_ADAPTERS: join(ROOT, 'examples/adapter/wiki.mjs'),
    MODEL_DEFAULT: 'test-model',
    MODEL_PRICES: 'test-model=1/2',
  };
  const assembly = await synthesize(folder, settings, signal);
  return { tools, assembly, models, transcript: createWriteStream(TRANSCRIPT) };
}

async function rehearse([only, ...filters]: string[], signal: AbortSignal): Promise<string[]> {
  const stages = Object.entries(STAGES).filter(([name]) => name === (only ?? name));
  if (stages.length === 0)
    throw new Error(`There is no stage ${only}. Choose from: ${Object.keys(STAGES).join(', ')}.`);

  const venue = await prepare(signal);
  const problems: string[] = [];
  for (const [name, stage] of stages) {
    console.log(`\n== ${name} ==\n`);
    problems.push(...(await stage(venue, filters)));
  }
  await new Promise((flushed) => venue.transcript.end(flushed));
  return problems;
}

// Every other child is bound to this process by bubblewrap, so exiting is all the cleaning up that is needed.
const exiting = new AbortController();
process.on('exit', () => exiting.abort());
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(130));

const problems = await rehearse(process.argv.slice(2), exiting.signal).catch((error: unknown) => [
  messageOf(error),
]);
const seconds = Math.round(performance.now() / 1000);
if (problems.length === 0) {
  console.log(`\nThe rehearsal passed in ${seconds} s.`);
} else {
  console.error(
    `\nThe rehearsal failed after ${seconds} s:\n${problems.map((problem) => `  ${problem}`).join('\n')}`,
  );
  console.error(`Every log line and SDK call is in ${relative('.', TRANSCRIPT)}.`);
}
process.exit(problems.length === 0 ? 0 : 1);
