/** `npm run bench:plans [-- SHAPE...]`: what a subtask costs as its plan grows, with a model that answers at once. */
import assert from 'node:assert/strict';
import { median, show } from '../figures.js';
import { inScratchFolder } from '../processes.js';
import { startScriptedModel } from './model.js';
import { withServer, type Measured } from './server.js';
import { SHAPES, type Shape } from './shapes.js';

const [SMALL, LARGE, LARGEST] = [200, 2_000, 5_000];
const ROUNDS = Number(process.env.ROUNDS ?? 3);

interface Cost {
  readonly wallMs: number;
  readonly processorMs: number;
}

/** For each subtask, over `times` tasks in a row: from sending one to hearing that it completed, while watching all its events. */
async function costOf(server: Measured, shape: Shape, size: number, times = 1): Promise<Cost> {
  const { client } = server;
  const subtasks = shape.plan(size);
  const [startedMs, usedMs] = [performance.now(), server.processorMs()];
  for (let run = 0; run < times; run++) {
    const { id } = await client.createTask({ goal: 'Benchmark', plan: { subtasks }, paused: true });
    for (const body of shape.mail ?? []) await client.sendMessage(id, { to: '#news', body });
    await client.resumeTask(id);
    const counts = new Map<string, number>();
    for await (const { type } of client.watchTask(id)) {
      assert.notEqual(type, 'task.blocked');
      counts.set(type, (counts.get(type) ?? 0) + 1);
    }
    assert.deepEqual([counts.get('subtask.completed'), counts.get('task.completed')], [size, 1]);
  }
  return {
    wallMs: (performance.now() - startedMs) / size / times,
    processorMs: (server.processorMs() - usedMs) / size / times,
  };
}

async function measure(server: Measured, name: string, shape: Shape): Promise<void> {
  // Both sizes meet a warm process, and do as many subtasks in each round.
  await costOf(server, shape, SMALL, 5);
  const [small, large]: [Cost[], Cost[]] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    small.push(await costOf(server, shape, SMALL, LARGE / SMALL));
    large.push(await costOf(server, shape, LARGE));
  }
  const largest = await costOf(server, shape, LARGEST);
  for (const [label, key] of [
    ['time', 'wallMs'],
    ['processor', 'processorMs'],
  ] as const) {
    const [few = NaN, many = NaN] = [small, large].map((costs) => median(costs.map((cost) => cost[key])));
    const each = [few, many, largest[key]].map((ms) => ms.toFixed(2)).join(', ');
    show(`${name}, ${label}`, many / few, 'times', `${each} ms at ${SMALL}, ${LARGE} and ${LARGEST}`, 1.5);
  }
  show(`${name}, memory at its peak`, server.memoryMb().peak, 'MB', '');
  assert.deepEqual(server.log(), []);
}

const chosen = process.argv.slice(2);
const model = await startScriptedModel(() => 'Done. '.repeat(33));
try {
  for (const [name, shape] of Object.entries(SHAPES)) {
    if (chosen.length > 0 && !chosen.includes(name)) continue;
    await inScratchFolder((home) =>
      withServer(home, model.url, {}, (server) => measure(server, name, shape)),
    );
  }
} finally {
  model.stop();
}
