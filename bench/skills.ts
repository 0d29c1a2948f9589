/** How much of a skill's work goes to the best agent: over many seeds with the router alone, and once through the API. */
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { noHistory } from '../shared/learning/history/history.js';
import type { Run } from '../shared/learning/history/run.js';
import { uniformFrom } from '../shared/learning/skills/chance.js';
import { Router } from '../shared/learning/skills/router.js';
import { aRun, aTrial } from '../test/learning/runs.js';
import {
  startModelServer,
  type ModelServerRequest,
  type ScriptedReply,
} from '../test/support/model-server.js';
import { withMuster } from './processes.js';

const TASKS = 200;
const LAST = 50;
const TARGET = 0.9;

/** Each agent's chance of success, for the first 200 tasks and for the next 200. The best is never the one declared first. */
interface Scenario {
  readonly before: readonly number[];
  readonly after: readonly number[];
}

const MAIN: Scenario = { before: [0.3, 0.6, 0.9], after: [0.3, 0.9, 0.3] };
const SCENARIOS: readonly Scenario[] = [
  MAIN,
  { before: [0.5, 0.9], after: [0.9, 0.5] },
  { before: [0.5, 0.7, 0.9], after: [0.9, 0.7, 0.5] },
  { before: [0.4, 0.7], after: [0.95, 0.7] },
  { before: [0.2, 0.4, 0.6], after: [0.6, 0.4, 0.2] },
  { before: [0.8, 0.9], after: [0.9, 0.8] },
];

const ratesAt = ({ before, after }: Scenario, task: number): readonly number[] =>
  task < TASKS ? before : after;
const nameOf = (index: number): string => `agent-${index}`;
const rateOf = (rates: readonly number[], agent: string): number => rates[Number(agent.split('-')[1])] ?? 0;
const isBest = (rates: readonly number[], agent: string): boolean =>
  rateOf(rates, agent) === Math.max(...rates);
const share = (hits: readonly boolean[]): number => hits.filter(Boolean).length / hits.length;
const percent = (value: number): string => `${(100 * value).toFixed(1)}%`;

/** Says for each task whether it went to the best. */
function simulate(scenario: Scenario, seed: number): boolean[] {
  const agents = scenario.before.map((_, index) => ({
    name: nameOf(index),
    role: 'code' as const,
    skills: ['job'],
  }));
  const runs: Run[] = [];
  return Array.from({ length: 2 * TASKS }, (_, task) => {
    const router = new Router(agents, { ...noHistory(), runs }, { exploration: true });
    const agent = router.choose('job', `${seed} ${task}`)?.agent ?? '';
    const rates = ratesAt(scenario, task);
    const outcome = uniformFrom('outcome', seed, task) < rateOf(rates, agent) ? 'stood' : 'failed';
    runs.push(aRun(task, [aTrial('a', { agent, skill: 'job', outcome })]));
    return isBest(rates, agent);
  });
}

function summaryOf(trials: readonly boolean[][]): Record<string, string> {
  const mean = (from: number, to: number): string =>
    percent(share(trials.flatMap((hits) => hits.slice(from, to))));
  return {
    'all 200': mean(0, TASKS),
    'runs at 90%': percent(share(trials.map((hits) => share(hits.slice(0, TASKS)) >= TARGET))),
    'last 50': mean(TASKS - LAST, TASKS),
    'change +51..100': mean(TASKS + LAST, TASKS + 2 * LAST),
    'change +151..200': mean(2 * TASKS - LAST, 2 * TASKS),
  };
}

/** Every agent writes a file and says that it is done. Only the reviewer can tell good work from bad. */
function replyTo(
  { agent, subtask, task, body }: ModelServerRequest,
  rates: readonly number[],
): ScriptedReply {
  const { messages } = body as { messages: { role: string }[] };
  if (agent === 'reviewer')
    return JSON.stringify({
      verdict: JSON.stringify(messages).includes('FLAWED') ? 'request_changes' : 'approve',
    });
  if (messages.some(({ role }) => role === 'tool')) return 'Done.';
  const isGood = subtask !== 'a' || uniformFrom(task) < rateOf(rates, agent);
  return {
    toolCalls: [{ name: 'write_file', arguments: { path: 'a.md', content: isGood ? 'Sound.' : 'FLAWED' } }],
  };
}

async function throughApi(scenario: Scenario): Promise<boolean[]> {
  const hits: boolean[] = [];
  const model = await startModelServer((request) => replyTo(request, ratesAt(scenario, hits.length)));
  await withMuster(model.url, async ({ client }) => {
    await client.setLearning({ enabled: true, reflection: false, advice_tokens: 0 });
    for (const index of scenario.before.keys())
      await client.putAgent(nameOf(index), {
        role: 'code',
        prompt: 'Write.',
        tools: ['write_file'],
        skills: ['job'],
      });
    const plan = { subtasks: [{ id: 'a', skill: 'job', instructions: 'Write a.md.' }] };
    while (hits.length < 2 * TASKS) {
      const { id } = await client.createTask({ goal: 'Write a.md', plan, parameters: { package: false } });
      const { subtasks, status, error } = await client.waitForTask(id);
      if (status !== 'completed') throw new Error(`A task is ${status}: ${error ?? ''}`);
      hits.push(isBest(ratesAt(scenario, hits.length), subtasks[0]?.agent ?? ''));
      while ((await client.listHistory({ limit: 1 })).items[0]?.task_id !== id) await sleep(5);
    }
  }).finally(() => model.close());
  return hits;
}

const { values } = parseArgs({ options: { seeds: { type: 'string', default: '200' } } });
const labelOf = ({ before, after }: Scenario): string => `${before.join(' ')}, then ${after.join(' ')}`;
const seeds = Array.from({ length: Number(values.seeds) }, (_, seed) => seed);

console.log(
  `The share of the work that goes to the best agent, over ${seeds.length} seeds. Target: 90% within 200 tasks.`,
);
console.table(
  Object.fromEntries(
    SCENARIOS.map((one) => [labelOf(one), summaryOf(seeds.map((seed) => simulate(one, seed)))]),
  ),
);
console.log('Once through the API, with the gate judging the work:');
console.table({ [labelOf(MAIN)]: summaryOf([await throughApi(MAIN)]) });
