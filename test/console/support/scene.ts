/** A project with something on every page. Its model is scripted, and so are its token counts and delays. */
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import {
  APPROVE,
  call,
  hang,
  planned,
  startMuster,
  step,
  subtask,
  turnOf,
  write,
} from '../../support/muster.js';

const GOAL = 'Add rate limiting to the public API';
const SERVER = `export function handle(request) {\n  const key = request.headers.authorization;\n  if (!key) return { status: 401 };\n  return { status: 200 };\n}\n`;
const TEST = `import assert from 'node:assert';\nimport test from 'node:test';\nimport { handle } from './server.mjs';\n
test('refuses a request with no key', () => assert.equal(handle({ headers: {} }).status, 401));
test('refuses the eleventh request in a burst', () => {
  const statuses = Array.from({ length: 11 }, () => handle({ headers: { authorization: 'a' } }).status);
  assert.deepEqual(statuses.slice(9), [200, 429]);
});\n`;
const BUCKET = `const CAPACITY = 10;\nconst PER_SECOND = 1;\nconst buckets = new Map();\n
/** Takes a token from the key's bucket, if one is left. */
export function take(key, now = Date.now()) {
  const { tokens, at } = buckets.get(key) ?? { tokens: CAPACITY, at: now };
  const left = Math.min(CAPACITY, tokens + ((now - at) / 1000) * PER_SECOND);
  buckets.set(key, { tokens: left >= 1 ? left - 1 : left, at: now });
  return left >= 1;
}\n`;
const limited = (refusal: string) =>
  `import { take } from './bucket.mjs';\n\n${SERVER.replace('  return { status: 200', `  if (!take(key)) return ${refusal};\n  return { status: 200`)}`;

const PLAN = [
  step('read-the-api', [], { instructions: 'List the routes, and say how each finds its key.' }),
  step('compare-methods', [], {
    instructions: 'Compare a token bucket with a sliding window, for bursts and for memory.',
  }),
  step('design', ['read-the-api', 'compare-methods'], {
    instructions: 'Choose a method, and name its interface.',
  }),
  step('token-bucket', ['design'], {
    agent: 'code',
    instructions: 'Write `bucket.mjs`, with `take(key, now)` as the design has it.',
  }),
  step('user-guide', ['design'], { agent: 'code', instructions: 'Describe the limits in `LIMITS.md`.' }),
  step('client-advice', ['design'], { instructions: 'Say how a client should back off.' }),
  step('wire-in', ['token-bucket'], {
    agent: 'code',
    instructions: 'Call the bucket from `handle`, and answer **429** when it is empty.',
  }),
];
const DESIGN = `## Decision\n\nUse a **token bucket** for each key.\n\n| Method | Bursts | Memory for a key |\n|---|---|---|\n| Token bucket | Allowed, up to 10 | Two numbers |\n| Sliding window | Smoothed | One time for each request |\n\nIts interface is \`take(key, now): boolean\`.`;
const FILES: Record<string, Record<string, string>> = {
  'token-bucket': { 'bucket.mjs': BUCKET },
  'user-guide': {
    'LIMITS.md': '# Limits\n\nEach key may send **10** requests at once, and then one a second.\n',
  },
  'wire-in': { 'server.mjs': limited('{ status: 429 }') },
  '_mend-1': { 'server.mjs': limited("{ status: 429, headers: { 'retry-after': '1' } }") },
};
const ANSWERS: Record<string, string> = {
  _plan: JSON.stringify({ subtasks: PLAN }),
  design: DESIGN,
  'client-advice': 'A client should wait as long as `Retry-After` says, and add a little jitter.',
  'wire-in': 'Each key now has a token bucket, and a request past it gets **429**.',
  'user-guide': 'The limits are described in `LIMITS.md`.',
  '_review-1': JSON.stringify({
    verdict: 'request_changes',
    findings: [{ path: 'server.mjs', message: 'A 429 should say when to come back. Add `Retry-After`.' }],
  }),
};

function replyTo(request: any) {
  const { subtask, agent } = request;
  if (subtask === 'regions')
    return call('escalate', {
      question:
        'The report could cover **all five regions**, or only the two that changed. Which do you want?',
      options: ['All five', 'Only the two'],
    });
  if (subtask === 'convert')
    return { status: 401, json: { error: { message: 'This key cannot use that model.' } } };
  if (agent === 'coordinator')
    return {
      text: JSON.stringify({
        reply: 'Four of the seven subtasks are done. `wire-in` is the last on the critical path.',
        actions: [{ action: 'pause' }],
      }),
    };
  if (FILES[subtask] && turnOf(request) === 0) return write(FILES[subtask]);
  return { text: ANSWERS[subtask] ?? (agent === 'reviewer' ? APPROVE : 'Done, as instructed.') };
}

export async function startScene() {
  let isHolding = false;
  const muster = await startMuster(
    async (request) => {
      const size = JSON.stringify(request.body).length;
      if (
        isHolding &&
        ['wire-in', 'client-advice'].includes(request.subtask) &&
        turnOf(request) === Number(request.subtask === 'wire-in')
      )
        return hang(request);
      await sleep(60 + ((request.subtask.length * 97) % 400));
      return { ...replyTo(request), usage: { input: Math.round(size / 4), output: 120 + (size % 400) } };
    },
    { MODEL_DEFAULT: 'scripted', MODEL_PRICES: 'scripted=2/10', MUSTER_ALLOW_HOSTS: '127.0.0.1' },
  );
  const request = {
    goal: GOAL,
    files: [
      { path: 'server.mjs', content: SERVER },
      { path: 'server.test.mjs', content: TEST },
    ],
    checks: [{ name: 'node --test', command: ['node', '--test'] }],
    budget: { max_tokens: 400_000, max_usd: 2 },
  };

  await muster.put('/learning', { enabled: true, reflection: false });
  await muster.put('/budget', { period: 'month', max_usd: 50 });
  const [done, asking, failed] = await Promise.all([
    muster.run(request),
    muster.run(
      planned([step('figures'), step('regions'), step('write-up', ['figures', 'regions'])], {
        goal: 'Write the quarterly latency report',
      }),
    ),
    muster.run(
      planned([step('convert'), step('verify', ['convert'])], {
        goal: 'Move the billing tables to the new schema',
      }),
    ),
    muster.run(planned([step('draft')], { goal: 'Draft the release notes for 2.4', approvals: ['plan'] })),
  ]);
  await muster.post(`/tasks/${done.id}/rate`, {
    score: 4,
    comment: 'Name the limits in the error body too.',
    scope: 'project',
  });
  await muster.post('/lessons', {
    agent: 'code',
    text: 'This project uses ES modules, and node:test for its tests.',
    pinned: true,
  });
  await muster.post('/experience/lessons', {
    agent: 'code',
    text: 'Pass the time in as an argument, so that a test can choose it.',
  });
  await muster.put('/context/style', { value: 'British spelling. No abbreviations in names.' });
  await muster.post('/keys', { name: 'Continuous integration', role: 'operator' });
  await muster.put(
    '/agents/translator',
    'role: analysis\ndescription: for translations\nprompt: Translate faithfully.\n',
  );
  await muster.put(
    '/agents/translator',
    'role: analysis\ndescription: for translations\nskills: [translation]\nprompt: Translate faithfully, and keep the tone.\n',
  );
  await muster.put(
    '/schedules/weekly-topics',
    'cron: 0 9 * * MON\ntime_zone: Europe/London\ngoal: Suggest topics for the team meeting.\n',
  );

  const webhook = await muster.post('/webhooks', { url: `${muster.url}/nowhere`, events: ['task.created'] });

  isHolding = true;
  const { id } = await muster.post('/tasks', request);
  await expect.poll(() => muster.callsOf('wire-in').filter(({ task }) => task === id)).toHaveLength(2);
  const running = await muster.until(id, (task) => subtask(task, 'user-guide').status === 'completed');
  await muster.post(`/tasks/${id}/chat`, { text: 'How far along is it?' });
  await muster.get(`/tasks/${id}/chat/1?wait=20`);
  return { muster, done, running, asking, failed, webhook };
}
