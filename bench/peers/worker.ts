/** The process that hosts a library, or a server's client. It runs and times what `session.ts` asks for. */
import { isDeepStrictEqual } from 'node:util';
import { expectedOutputs } from './protocol.ts';
import type { Setting, System } from './systems/system.ts';
import type { Variant } from './variants.ts';
import type { Workload } from './workloads.ts';

export interface Opening extends Setting {
  readonly variant: Variant;
}

export interface Order {
  readonly method: 'run' | 'rejoin';
  readonly workload: Workload;
  /** The id of each copy. */
  readonly runs: readonly string[];
}

export type Outcome = { readonly ms: number; readonly cpuMs: number } | { readonly error: string };

/** Each is imported only when it is wanted, so that none pays for loading another. */
async function open({ variant, ...setting }: Opening): Promise<System> {
  switch (variant.system) {
    case 'bare':
      return (await import('./systems/bare.ts')).open();
    case 'muster':
      return (await import('./systems/muster.ts')).open(setting, variant.settings);
    case 'langgraph':
      return (await import('./systems/langgraph.ts')).open(setting, variant.settings);
    case 'mastra':
      return (await import('./systems/mastra.ts')).open(setting, variant.settings);
    case 'dbos':
      return (await import('./systems/dbos.ts')).open(setting, variant.settings);
    case 'temporal':
      return (await import('./systems/temporal.ts')).open(setting, variant.settings);
  }
}

async function carryOut(system: System, { method, workload, runs }: Order): Promise<Outcome> {
  const expected = expectedOutputs(workload.steps);
  const cpuBefore = process.cpuUsage();
  const startedMs = performance.now();
  const results = await Promise.all(runs.map(async (run) => system[method]?.(workload, run)));
  const ms = performance.now() - startedMs;
  const { user, system: kernel } = process.cpuUsage(cpuBefore);
  const isRight = results.every((outputs) => isDeepStrictEqual(outputs, expected));
  return isRight ? { ms, cpuMs: (user + kernel) / 1_000 } : { error: 'The outputs are wrong.' };
}

async function serve(opening: Opening): Promise<void> {
  const system = await open(opening);
  process.on('message', (order: Order) => {
    void carryOut(system, order)
      .catch((error: unknown) => ({ error: String(error).slice(0, 300) }))
      .then((outcome) => process.send?.(outcome));
  });
  process.send?.({ resumesByItself: !system.isResumedByHand });
}

process.on('disconnect', () => process.exit());
process.once('message', (opening: Opening) => void serve(opening));
