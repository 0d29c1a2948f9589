/** What Muster adds to a model call, and how much of a task's input a provider could take from its cache. */
import type { TaskRequest, MusterClient } from '../clients/sdk/index.js';
import { startModelServer, type ModelServerRequest } from '../test/support/model-server.js';
import { withMuster } from './processes.js';
import { overheadOf, reuseIn } from './prompts/count.js';
import { aLongLoop, aTypicalTask, LONG_LOOP_TURNS, replyTo } from './prompts/tasks.js';

const WORKING_AGENTS = [
  'analysis',
  'research',
  'architect',
  'code',
  'tester',
  'refactor',
  'builder',
  'executor',
];
const READER = {
  role: 'analysis' as const,
  prompt: 'Read.',
  tools: ['read_file'],
  max_turns: 2 * LONG_LOOP_TURNS,
};
const NEVER = 10_000_000;

const model = await startModelServer(replyTo);

function printRow(name: string, ...cells: (string | number)[]): void {
  console.log(name.padEnd(34) + cells.map((cell) => cell.toLocaleString('en-US').padStart(12)).join(''));
}

async function requestsOf(client: MusterClient, request: TaskRequest): Promise<ModelServerRequest[]> {
  const { id } = await client.createTask(request);
  const { status } = await client.waitForTask(id);
  const isScripted = request.goal !== 'Measure';
  if (isScripted && status !== 'completed') throw new Error(`The task "${request.goal}" is ${status}.`);
  return model.requests.filter(({ task }) => task === id);
}

function printOverhead(name: string, request: ModelServerRequest | undefined): void {
  if (!request) throw new Error(`${name} made no call.`);
  const { system, tools, framing } = overheadOf(request);
  printRow(name, system, tools, framing, system + tools + framing);
}

function printReuse(name: string, requests: readonly ModelServerRequest[]): void {
  const { input, largest, repeated, cacheable } = reuseIn(requests);
  const share = (tokens: number): string => `${((100 * tokens) / input).toFixed(1)}%`;
  printRow(name, requests.length, input, largest, share(repeated), share(cacheable));
}

await withMuster(model.url, async ({ client }) => {
  printRow('Tokens added to a first call', 'system', 'tools', 'framing', 'in all');
  for (const agent of WORKING_AGENTS) {
    const first = { id: 'first', agent, instructions: 'Begin.' };
    const second = { ...first, id: 'second', depends_on: ['first'] };
    const [alone] = await requestsOf(client, { goal: 'Measure', plan: { subtasks: [first] } });
    const [inTeam] = await requestsOf(client, { goal: 'Measure', plan: { subtasks: [first, second] } });
    printOverhead(`${agent}, alone`, alone);
    printOverhead(`${agent}, in a team`, inTeam);
  }
  const teaching = { subtasks: [{ id: 'first', agent: 'teacher', instructions: 'Begin.' }] };
  printOverhead('teacher', (await requestsOf(client, { goal: 'Measure', plan: teaching }))[0]);
  const typical = await requestsOf(client, await aTypicalTask());
  for (const name of ['planner', 'coordinator', 'validator', 'reviewer'])
    printOverhead(
      name,
      typical.find(({ agent }) => agent === name),
    );

  console.log();
  printRow('Input that repeats a prefix', 'calls', 'tokens', 'largest', 'repeated', 'cacheable');
  printReuse('A typical task', typical);
  await client.putAgent('reader', READER);
  printReuse(`A loop of ${LONG_LOOP_TURNS} reads`, await requestsOf(client, await aLongLoop()));
  await client.putAgent('reader', { ...READER, compact_at_tokens: NEVER });
  printReuse('The same, never compacted', await requestsOf(client, await aLongLoop()));
}).finally(() => model.close());
