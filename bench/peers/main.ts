/** Measures Muster and its peers in one run. See docs/peers.md. */
import { appendFileSync, statfsSync, writeFileSync } from 'node:fs';
import { availableParallelism, loadavg, tmpdir } from 'node:os';
import { startMock } from './mock.ts';
import { readOptions, type Options } from './options.ts';
import { report } from './report.ts';
import type { Row } from './results.ts';
import { SUITES } from './suites.ts';

const TMPFS = 0x01021994;

const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
const secondsSince = (startedMs: number): string => ((performance.now() - startedMs) / 1_000).toFixed(0);

async function measure({ plans, out, ...settings }: Options): Promise<{ rows: Row[]; failures: string[] }> {
  if (out) writeFileSync(out, '');
  const bench = { ...settings, mock: await startMock() };
  const rows: Row[] = [];
  const failures: string[] = [];
  for (const { suite, rounds, variants, workloads } of plans) {
    // Variants take turns, so that whatever else the machine does falls on them alike.
    for (let round = 1; round <= rounds; round++) {
      for (const variant of variants) {
        const turn = `${suite} ${round}/${rounds}, ${variant.name}`;
        const startedMs = performance.now();
        try {
          for (const sample of await SUITES[suite](bench, variant, workloads)) {
            const row = { suite, variant: variant.name, ...sample };
            rows.push(row);
            if (out) appendFileSync(out, `${JSON.stringify(row)}\n`);
          }
          console.error(`${turn}: ${secondsSince(startedMs)} s`);
        } catch (error) {
          failures.push(`FAILED ${turn}: ${messageOf(error)}`);
          console.error(failures.at(-1));
        }
      }
    }
  }
  await bench.mock.stop();
  return { rows, failures };
}

try {
  const options = readOptions(process.argv.slice(2));
  if (statfsSync(tmpdir()).type === TMPFS) {
    console.error(`${tmpdir()} is in memory, where a flush costs nothing. Set TMPDIR to a folder on a disk.`);
  }
  const { rows, failures } = await measure(options);
  const machine = `Node ${process.version}, ${availableParallelism()} cores, load ${loadavg()[0]?.toFixed(1) ?? ''}`;
  console.log([report(rows), ...failures, `${machine}, ${secondsSince(0)} s in all.`].join('\n\n'));
  process.exit(failures.length > 0 ? 1 : 0);
} catch (error) {
  console.error(messageOf(error));
  process.exit(2);
}
