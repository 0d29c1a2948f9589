/** Runs one workflow again and again on the built server, and counts the calls that reach the model. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { MusterClient, Task, TaskRequest } from '../clients/sdk/index.js';
import { startModelServer, type ModelScript } from '../test/support/model-server.js';
import { withMuster } from './processes.js';

const MODEL_MS = 200;
const TOPICS = 40;

const WORKFLOW = `
goal: 'A guide for {{ inputs.reader }}, ordered by {{ inputs.customer }}'
inputs: { topics: { type: list }, reader: {}, customer: {} }
subtasks:
  - { id: note, cache: true, agent: analysis, for_each: inputs.topics, instructions: 'Explain {{ item }}.' }
  - { id: digest, cache: true, agent: analysis, depends_on: [note], instructions: Sum these up. }
  - { id: tone, cache: true, agent: analysis, instructions: 'Choose a tone for {{ inputs.reader }}.' }
  - { id: write, cache: true, agent: code, depends_on: [digest, tone], instructions: Write guide.md. }`;

/** No two answers are alike, as with a real model, so whatever runs again changes all that follows it. */
const script: ModelScript = async ({ agent, execution, body }) => {
  await sleep(MODEL_MS);
  if (agent === 'reviewer') return JSON.stringify({ verdict: 'approve', findings: [] });
  const isFirstTurn = (body as { messages: unknown[] }).messages.length === 2;
  const write = { name: 'write_file', arguments: { path: 'guide.md', content: `By ${execution}.\n` } };
  return agent === 'code' && isFirstTurn ? { toolCalls: [write] } : `By ${execution}.`;
};

async function run(client: MusterClient, request: TaskRequest): Promise<{ task: Task; ms: number }> {
  const startedMs = performance.now();
  const task = await client.waitForTask((await client.createTask(request)).id);
  if (task.status !== 'completed') throw new Error(`The task is ${task.status}: ${task.error ?? ''}`);
  return { task, ms: performance.now() - startedMs };
}

const topics = Array.from({ length: TOPICS }, (_, index) => `topic ${index}`);
const inputs = { topics, reader: 'beginners', customer: 'Ada' };
const notes = topics.map((_, index) => `note--${index + 1}`);
const ENDING = ['write', '_review-1'];

/** Each with the subtasks that should call the model. */
const CASES: readonly (readonly [string, Partial<typeof inputs>, readonly string[]])[] = [
  ['First run', {}, [...notes, 'digest', 'tone', ...ENDING]],
  ['Unchanged', {}, []],
  ['An input that only the goal uses', { customer: 'Grace' }, ['_review-1']],
  ['The reader', { reader: 'experts' }, ['tone', ...ENDING]],
  ['One topic', { topics: topics.with(6, 'another topic') }, ['note--7', 'digest', ...ENDING]],
];

const model = await startModelServer(script);
await withMuster(model.url, async ({ client }) => {
  await client.putWorkflow('guide', WORKFLOW);
  for (const [name, change, target] of CASES) {
    const { task, ms } = await run(client, { workflow: 'guide', inputs: { ...inputs, ...change } });
    const calls = model.requests.filter((call) => call.task === task.id);
    const callers = [...new Set(calls.map(({ subtask }) => subtask))];
    const isMet = callers.toSorted().join() === target.toSorted().join();
    if (!isMet) process.exitCode = 1;
    console.log(
      `${name}: ${calls.length} calls from ${callers.length} subtasks (target: ${target.length > 4 ? 'all' : target.join(', ') || 'none'}, ` +
        `${isMet ? 'met' : 'MISSED'}), ${task.cache_saved.hits} hits, ${ms.toFixed(0)} ms`,
    );
  }
}).finally(() => model.close());
