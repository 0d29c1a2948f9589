/** Kills `muster serve` with SIGKILL under load, and exits non-zero if a promise was broken. */
import { cpus, loadavg } from 'node:os';
import { parseArgs } from 'node:util';
import { z } from 'zod';
import { runTrial } from './kill/trial.js';

const TARGET_MS = 1_000;

const flagsSchema = z.object({
  kills: z.coerce.number().int().min(1).default(100),
  seed: z.coerce.number().int().default(1),
});

/** By nearest rank, so it is always a value that was measured. */
function percentile(values: readonly number[], percent: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil((values.length * percent) / 100) - 1] ?? NaN;
}

const flags = flagsSchema.safeParse(
  parseArgs({ options: { kills: { type: 'string' }, seed: { type: 'string' } } }).values,
);
if (!flags.success) {
  console.error(z.prettifyError(flags.error));
  process.exit(2);
}
const { kills, seed } = flags.data;
const machine = `${cpus().length} x ${cpus()[0]?.model ?? 'unknown CPU'}, load ${loadavg()[0]?.toFixed(1) ?? ''}`;
console.log(`${kills} kills with seed ${seed}. Node ${process.version} on ${machine}\n`);

const times: number[] = [];
const verdict = await runTrial({
  kills,
  seed,
  onRestart(restart, resumeMs) {
    if (resumeMs !== undefined) times.push(Math.round(resumeMs));
    console.log(`Restart ${restart}: ${resumeMs ? `${resumeMs.toFixed(0)} ms` : 'killed while starting'}`);
  },
});

const worstMs = percentile(times, 100);
console.log(`
Acknowledged: ${verdict.tasks} tasks and ${verdict.events} events
Model calls:  ${verdict.calls}, of which ${verdict.callsInFlight} were in flight at a kill and ${verdict.callsRepeated} were repeated
From spawn to the first model request, over ${times.length} restarts:
  median ${percentile(times, 50)} ms, 99th percentile ${percentile(times, 99)} ms, worst ${worstMs} ms [target ${TARGET_MS}: ${worstMs <= TARGET_MS ? 'met' : 'MISSED'}]
`);
console.log(verdict.faults.join('\n') || 'Every promise was kept.');
process.exitCode = verdict.faults.length > 0 ? 1 : 0;
