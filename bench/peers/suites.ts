/** How each kind of figure is taken. */
import { setTimeout as sleep } from 'node:timers/promises';
import { inSession, type Bench, type Session, type Worker } from './session.ts';
import type { SuiteName, Variant } from './variants.ts';
import { criticalPathMs, LOAD, type Workload } from './workloads.ts';

export interface Sample {
  readonly workload: string;
  readonly figures: Readonly<Partial<Record<Figure, number>>>;
}

export type Figure =
  | 'ms'
  | 'msPerStep'
  | 'stepsPerSecond'
  | 'overCriticalPath'
  | 'cpuMsPerStep'
  | 'megabytes'
  | 'resumesByItself'
  | 'bootMs'
  | 'restartToDoneMs'
  | 'callsInFlight'
  | 'callsRepeated'
  | 'answeredCallsRepeated';

type Suite = (bench: Bench, variant: Variant, workloads: readonly Workload[]) => Promise<Sample[]>;

/** What a server does just after its answer counts as its work, and must not fall into the next workload's time. */
const SETTLE_MS = 200;
const SETTLE_STORAGE_MS = 1_000;
const KILL_DELAY_MS = 50;

async function time(
  { mock }: Bench,
  { backend }: Session,
  worker: Worker,
  workload: Workload,
): Promise<Sample> {
  const { name, steps, tasks } = workload;
  const runs = Array.from({ length: tasks }, (_, index) => `${name}-${index}`);
  await mock.forget();
  const serverCpuBefore = backend.cpuMs();
  const { ms, cpuMs } = await worker.carryOut({ method: 'run', workload, runs });
  await sleep(SETTLE_MS);
  const serverCpuMs = backend.cpuMs() - serverCpuBefore;

  const count = tasks * steps.length;
  const calls = await mock.calls();
  if (calls.length !== count) throw new Error(`${name}: ${calls.length} model calls for ${count} steps.`);
  const pathMs = criticalPathMs(steps);
  const figures = {
    ms,
    msPerStep: ms / count,
    stepsPerSecond: (count * 1_000) / ms,
    cpuMsPerStep: (cpuMs + serverCpuMs) / count,
    ...(pathMs > 0 && { overCriticalPath: ms / pathMs }),
  };
  return { workload: name, figures };
}

const timeEach: Suite = (bench, variant, workloads) => {
  const warmUp = { ...LOAD, name: 'warm-up', tasks: bench.warmUpTasks };
  return inSession(bench, variant, [warmUp, ...workloads], async (session) => {
    const worker = await session.startWorker();
    if (warmUp.tasks > 0) await time(bench, session, worker, warmUp);
    const samples = [];
    for (const workload of workloads) samples.push(await time(bench, session, worker, workload));
    return samples;
  });
};

async function weigh(bench: Bench, session: Session, workload: Workload): Promise<Sample> {
  const worker = await session.startWorker();
  const emptyBytes = session.backend.storedBytes();
  const { figures } = await time(bench, session, worker, workload);
  await sleep(SETTLE_STORAGE_MS);
  const megabytes = (session.backend.storedBytes() - emptyBytes) / 1e6;
  return { workload: workload.name, figures: { ...figures, megabytes } };
}

/** Kills the process that runs the steps once half of them are answered, and starts it again. */
async function crash(
  { mock }: Bench,
  { backend, startWorker }: Session,
  workload: Workload,
): Promise<Sample> {
  const order = { workload, runs: ['crash'] };
  const worker = await startWorker();
  await mock.forget();
  const firstRun = worker.carryOut({ method: 'run', ...order });
  await Promise.race([mock.calls(workload.steps.length / 2), firstRun]);
  await sleep(KILL_DELAY_MS);
  const killedAt = Date.now();
  await (backend.engine ?? worker).kill();

  const restartedAt = Date.now();
  const successor = await (backend.engine ? backend.engine.start() : startWorker());
  const bootMs = Date.now() - restartedAt;
  await (successor ? successor.carryOut({ method: 'rejoin', ...order }) : firstRun);

  const calls = await mock.calls();
  const earlier = calls.filter(({ arrivedAt }) => arrivedAt <= killedAt);
  const answered = earlier.filter(({ answeredAt = Infinity }) => answeredAt <= killedAt);
  const repeats = calls.filter(({ step }, index) => calls.findIndex((call) => call.step === step) < index);
  const figures = {
    resumesByItself: Number(worker.resumesByItself),
    bootMs,
    // Until the last answer, since how soon a client hears of it depends on how often that one polls.
    restartToDoneMs: Math.max(...calls.map(({ answeredAt = 0 }) => answeredAt)) - restartedAt,
    callsInFlight: earlier.length - answered.length,
    callsRepeated: repeats.length,
    answeredCallsRepeated: repeats.filter(({ step }) => answered.some((call) => call.step === step)).length,
  };
  return { workload: workload.name, figures };
}

function eachOnEmptyStorage(measure: typeof weigh): Suite {
  return async (bench, variant, workloads) => {
    const samples = [];
    for (const workload of workloads) {
      samples.push(
        await inSession(bench, variant, [workload], (session) => measure(bench, session, workload)),
      );
    }
    return samples;
  };
}

export const SUITES: Readonly<Record<SuiteName, Suite>> = {
  speed: timeEach,
  graphs: timeEach,
  crash: eachOnEmptyStorage(crash),
  storage: eachOnEmptyStorage(weigh),
};
