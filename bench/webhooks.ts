/** `npm run bench:webhooks`: what a dead endpoint costs tasks, and a healthy endpoint beside it. */
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { MusterClient } from '../clients/sdk/index.js';
import { median, show } from './figures.js';
import { API_KEY, environmentFor, inScratchFolder, spawnMuster, startModel } from './processes.js';

const ROUNDS = Number(process.argv[2] ?? 15);
const [TASKS, STEPS, MODEL_MS] = [5, 5, 100];
const TARGET_PERCENT = 5;
const NEIGHBOURS = ['none', 'hanging', 'refusing'] as const;

interface Timing {
  /** From submitting a task to its end. */
  readonly taskMs: number;
  /** From submitting it until the healthy endpoint has heard of its end. */
  readonly heardMs: number;
}

const endings = new Map<string, { endedMs: number; heardMs: number }>();
const endpoints = createServer((request, response) => {
  if (request.url === '/hanging') return;
  void json(request).then((body) => {
    const { type, subject, time } = body as { type: string; subject: string; time: string };
    if (type === 'task.completed') endings.set(subject, { endedMs: Date.parse(time), heardMs: Date.now() });
    response.writeHead(204).end();
  });
});
await once(endpoints.listen(0, '127.0.0.1'), 'listening');
const origin = `http://127.0.0.1:${(endpoints.address() as AddressInfo).port}`;

const subtasks = Array.from({ length: STEPS }, (_, index) => ({
  id: `s${index}`,
  agent: 'analysis',
  instructions: `Do it. [[delay:${MODEL_MS}]]`,
  depends_on: index > 0 ? [`s${index - 1}`] : [],
}));

async function timeTask(client: MusterClient): Promise<Timing> {
  const beganMs = Date.now();
  const { id } = await client.createTask({ goal: 'A goal', plan: { subtasks } });
  for (;;) {
    const ending = endings.get(id);
    if (ending) return { taskMs: ending.endedMs - beganMs, heardMs: ending.heardMs - beganMs };
    await sleep(20);
  }
}

const model = await startModel();
await inScratchFolder(async (folder) => {
  // Each case has a server of its own, and they take turns, so that the machine's load falls on all alike.
  const cases = NEIGHBOURS.map((neighbour) => {
    const environment = { ...environmentFor(model.url), MUSTER_ALLOW_HOSTS: '127.0.0.1' };
    return { neighbour, server: spawnMuster(`${folder}/${neighbour}`, environment), timings: [] as Timing[] };
  });
  try {
    for (let round = 0; round <= ROUNDS; round++) {
      for (const { neighbour, server, timings } of cases) {
        const client = new MusterClient({ url: await server.url, apiKey: API_KEY });
        const dead = { none: [], hanging: [`${origin}/hanging`], refusing: ['http://127.0.0.1:1'] }[
          neighbour
        ];
        if (round === 0) for (const url of [...dead, origin]) await client.createWebhook({ url });
        const taken = await Promise.all(Array.from({ length: TASKS }, () => timeTask(client)));
        if (round > 0) timings.push(...taken);
      }
    }
  } finally {
    await Promise.all([...cases.map(({ server }) => server.end('SIGKILL')), model.stop()]);
    endpoints.close().closeAllConnections();
  }

  for (const [field, name] of [
    ['taskMs', 'A task'],
    ['heardMs', 'Its end heard'],
  ] as const) {
    const [alone = NaN, ...beside] = cases.map(({ timings }) =>
      median(timings.map((timing) => timing[field])),
    );
    show(`${name}, alone`, alone, 'ms', `median of ${ROUNDS * TASKS}`);
    for (const [index, ms] of beside.entries())
      show(
        `${name}, one ${NEIGHBOURS[index + 1]}`,
        (ms / alone - 1) * 100,
        '% more',
        ` ${ms} ms`,
        TARGET_PERCENT,
      );
  }
});
