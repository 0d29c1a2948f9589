/** `npm run bench:fairness`: how long a small task takes beside a crowd, with and without a cap on running executions. */
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { MusterClient, type TaskRequest } from '../../clients/sdk/index.js';
import { forEachAtOnce } from '../../shared/concurrency.js';
import { median, show } from '../figures.js';
import { inScratchFolder } from '../processes.js';
import { startScriptedModel } from './model.js';
import { withServer, type Measured } from './server.js';
import { SHAPES } from './shapes.js';

const CALL_MS = 200;
const CAP = '8';
const STEPS = 3;
const TRIES = 5;

const huge: TaskRequest = {
  goal: 'Crowd',
  plan: { subtasks: SHAPES['fan-out'].plan(5_000) },
  max_parallel: 100,
};
const urgent: TaskRequest = { goal: 'Crowd', plan: { subtasks: SHAPES.chain.plan(10) }, priority: 9 };

const CASES = [
  { name: 'Alone', crowd: [], cap: CAP, isOwnProject: true },
  { name: 'Beside a huge task, with no cap', crowd: [huge], cap: '', isOwnProject: true },
  { name: 'Beside a huge task', crowd: [huge], cap: CAP, isOwnProject: true },
  {
    name: "Beside another project's 1,000",
    crowd: Array<TaskRequest>(1_000).fill(urgent),
    cap: CAP,
    isOwnProject: false,
  },
];

let calls = 0;

async function timeSmallTask(client: MusterClient): Promise<{ ms: number; others: number }> {
  const [startedMs, callsBefore] = [performance.now(), calls];
  const { id } = await client.createTask({ goal: 'Small', plan: { subtasks: SHAPES.chain.plan(STEPS) } });
  assert.equal((await client.waitForTask(id, { signal: AbortSignal.timeout(60_000) })).status, 'completed');
  return { ms: performance.now() - startedMs, others: calls - callsBefore - STEPS };
}

async function measure(
  { client, url }: Measured,
  { name, crowd, isOwnProject }: (typeof CASES)[number],
): Promise<void> {
  const { key } = await client.createProject({ name: 'other' });
  const other = new MusterClient({ url, apiKey: key.secret });
  await forEachAtOnce(crowd, 8, (request) => client.createTask(request));
  const tries = [];
  while (tries.length < TRIES) tries.push(await timeSmallTask(isOwnProject ? client : other));
  const times = tries.map(({ ms }) => ms);
  const others = median(tries.map((one) => one.others));
  show(
    name,
    median(times),
    'ms',
    `worst ${Math.max(...times).toFixed(0)}; ${others} other calls began meanwhile`,
  );
}

const model = await startScriptedModel(async () => {
  // Uneven, so that places do not all come free together.
  await sleep(CALL_MS * (0.75 + ((calls++ * 7) % 11) / 20));
  return 'Done.';
});
try {
  console.log(`A chain of ${STEPS} calls of about ${CALL_MS} ms each, under a cap of ${CAP}.`);
  for (const one of CASES) {
    const settings = { MUSTER_MAX_RUNNING: one.cap };
    await inScratchFolder((home) => withServer(home, model.url, settings, (server) => measure(server, one)));
  }
} finally {
  model.stop();
}
