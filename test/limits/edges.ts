/** For each limit on a request, by its name in docs/limits.md, how to make a request of a given size. */
import { forEachAtOnce } from '../../shared/concurrency.js';
import { CONTEXT_LIMITS } from '../../shared/context/entry.js';
import { DEFINITION_LIMITS } from '../../shared/definitions/entry.js';
import { MAX_DESTINATIONS } from '../../shared/delivery/destination.js';
import { CHAT_LIMITS } from '../../shared/domain/chat.js';
import { LIMITS } from '../../shared/domain/limits.js';
import { MAX_COMMENT_CHARACTERS } from '../../shared/domain/rating.js';
import { LESSON_LIMITS } from '../../shared/learning/lessons/lesson.js';
import { SCHEDULE_LIMITS } from '../../shared/triggers/definition.js';
import { WORKFLOW_LIMITS } from '../../shared/workflows/schema.js';
import type { Api } from '../support/api.js';
import { planned, step } from '../support/muster.js';

export type Call = readonly [method: string, path: string, body: unknown];

/** It may first make, in the project that `api` acts on, whatever the request needs. */
export type Edge = readonly [limit: number, requestOf: (size: number, api: Api) => Call | Promise<Call>];

/** A closed port of this machine. */
export const NOWHERE = 'http://127.0.0.1:1/';

/** Two quotes, and a backslash for each of two line ends. */
const JSON_ADDS = 4;

const text = (length: number): string => 'x'.repeat(length);
const words = (length: number): string => 'word '.repeat(length).slice(0, length - 1) + 's';
const many = <Item>(length: number, make: (index: number) => Item): Item[] =>
  Array.from({ length }, (_, index) => make(index));
const padded = (source: string, bytes: number): string => `${source}\n#`.padEnd(bytes, 'x');

const task = (fields: object, subtask: object = {}): Call => [
  'POST',
  '/tasks',
  planned([step('a', [], subtask)], { paused: true, ...fields }),
];
const workflow = (fields: object, subtask: object = {}): Call => [
  'PUT',
  '/workflows/w',
  { subtasks: [step('a', [], subtask)], ...fields },
];
const check = (index: number) => ({ name: `c${index}`, command: ['node', '--test'] });

const paused = async (api: Api): Promise<string> => `/tasks/${(await api.post('/tasks', task({})[2])).id}`;
const finished = async (api: Api): Promise<string> => `/tasks/${(await api.run(planned([step('a')]))).id}`;

const succeed = (api: Api, [method, path, body]: Call): Promise<unknown> =>
  (method === 'PUT' ? api.put : api.post)(path, body);

/** Sends all but the last of so many requests. */
async function lastOf(count: number, api: Api, callOf: (index: number) => Call): Promise<Call> {
  await forEachAtOnce(many(count - 1, callOf), 16, async (call) => void (await succeed(api, call)));
  return callOf(count);
}

/** Workflows of which each uses the next, or the first all the others. */
function nested(count: number, uses: (index: number) => number[]): Call {
  const stepsOf = (index: number): object[] =>
    uses(index).length > 0
      ? uses(index).map((next) => ({ id: `s${next}`, workflow: `w${next}` }))
      : [step('a')];
  const files = many(count, (index) => ({
    path: `workflows/w${index}.json`,
    text: JSON.stringify({ subtasks: stepsOf(index) }),
  }));
  return ['POST', '/definitions', { files }];
}

/** Pushes all but the last of so many definitions, as many at once as may be. */
function definitions(kind: keyof typeof DEFINITION_LIMITS.count, folder: string, fields: object): Edge {
  const push = (from: number, count: number): Call => {
    const files = many(count, (i) => ({ path: `${folder}d${from + i}.json`, text: JSON.stringify(fields) }));
    return ['POST', '/definitions', { files }];
  };
  return [
    DEFINITION_LIMITS.count[kind],
    async (n, api) => {
      const { filesAtOnce } = DEFINITION_LIMITS;
      for (let from = 1; from < n; from += filesAtOnce)
        await succeed(api, push(from, Math.min(filesAtOnce, n - from)));
      return push(n, 1);
    },
  ];
}

/** The size of one request, or of one of its parts. */
export const SIZES: Readonly<Record<string, Edge>> = {
  'A request': [LIMITS.requestBytes, (n) => ['POST', '/tasks', JSON.stringify(task({})[2]).padEnd(n)]],
  'A goal': [LIMITS.goalCharacters, (n) => task({ goal: words(n) })],
  "A subtask's instructions": [LIMITS.instructionCharacters, (n) => task({}, { instructions: words(n) })],
  'An answer, a hint or feedback': [
    LIMITS.answerCharacters,
    async (n, api) => ['POST', `${await finished(api)}/revise`, { feedback: words(n) }],
  ],
  '`max_parallel`': [LIMITS.parallel, (n) => task({ max_parallel: n })],
  '`max_attempts`': [LIMITS.attempts, (n) => task({}, { max_attempts: n })],
  "A subtask's `timeout_seconds`": [LIMITS.timeoutSeconds, (n) => task({}, { timeout_seconds: n })],
  '`deadline_seconds`': [LIMITS.deadlineSeconds, (n) => task({ escalations: { deadline_seconds: n } })],
  '`max_tokens`': [LIMITS.tokens, (n) => task({ budget: { max_tokens: n } })],
  '`max_usd`': [LIMITS.usd, (n) => task({ budget: { max_usd: n } })],
  Checks: [LIMITS.checks, (n) => task({ checks: many(n, check) })],
  "A check's `timeout_seconds`": [600, (n) => task({ checks: [{ ...check(0), timeout_seconds: n }] })],

  '`files`': [LIMITS.files, (n) => task({ files: many(n, (i) => ({ path: `d/${i}.md`, content: `${i}` })) })],
  'One of `files`': [LIMITS.fileBytes, (n) => task({ files: [{ path: 'a.md', content: text(n) }] })],
  'A path': [
    LIMITS.pathBytes,
    (n) => task({ files: [{ path: `${text(99)}/`.repeat(10).padEnd(n, 'x'), content: '' }] }),
  ],
  'A file of a source': [
    LIMITS.sourceFileBytes,
    (n) => ['POST', '/uploads', { blobs: [{ sha256: '0'.repeat(64), bytes: n }] }],
  ],

  "A definition's file": [
    DEFINITION_LIMITS.sourceBytes,
    (n) => ['PUT', '/agents/a', padded('role: analysis\nprompt: Work.', n)],
  ],
  'A prompt': [100_000, (n) => ['PUT', '/agents/a', { role: 'analysis', prompt: words(n) }]],
  'A template': [20_000, (n) => ['PUT', '/templates/t', { text: words(n) }]],
  'Files in a push': [
    DEFINITION_LIMITS.filesAtOnce,
    (n) => [
      'POST',
      '/definitions',
      { files: many(n, (i) => ({ path: `a${i}.yaml`, text: 'role: analysis\nprompt: Work.' })) },
    ],
  ],
  'Steps of a workflow': [
    WORKFLOW_LIMITS.steps,
    (n) => workflow({ subtasks: many(n, (i) => step(`s${i}`)) }),
  ],
  'Declared inputs': [
    WORKFLOW_LIMITS.inputs,
    (n) => workflow({ inputs: Object.fromEntries(many(n, (i) => [`i${i}`, {}])) }),
  ],
  "A task's inputs, as JSON": [
    WORKFLOW_LIMITS.inputCharacters,
    async (n, api) => {
      await succeed(api, workflow({}, { when: 'size(inputs.a) > 0' }));
      return ['POST', '/tasks', { workflow: 'w', paused: true, inputs: { a: text(n - '{"a":""}'.length) } }];
    },
  ],
  'An expression': [
    WORKFLOW_LIMITS.expressionCharacters,
    (n) => workflow({}, { when: `"${text(n - '"" != ""'.length)}" != ""` }),
  ],
  '`max_items`': [WORKFLOW_LIMITS.items, (n) => workflow({}, { for_each: [1], max_items: n })],
  '`repeat.max`': [WORKFLOW_LIMITS.rounds, (n) => workflow({}, { repeat: { until: 'true', max: n } })],
  'Workflows one within another': [
    WORKFLOW_LIMITS.depth,
    (n) => nested(n, (i) => (i + 1 < n ? [i + 1] : [])),
  ],
  'Different workflows in a task': [
    WORKFLOW_LIMITS.workflows,
    (n) => nested(n, (i) => (i === 0 ? many(n - 1, (other) => other + 1) : [])),
  ],

  'A schedule': [
    SCHEDULE_LIMITS.bytes,
    (n) => ['PUT', '/schedules/s', padded("cron: '@yearly'\ngoal: Work.", n - JSON_ADDS)],
  ],
  '`max_per_hour`': [
    SCHEDULE_LIMITS.perHour,
    (n) => ['PUT', '/schedules/s', { on: { types: ['task.failed'] }, goal: 'Work.', max_per_hour: n }],
  ],
  'A message': [
    LIMITS.messageCharacters,
    async (n, api) => ['POST', `${await paused(api)}/messages`, { to: 'a', body: words(n) }],
  ],
  'Patterns in a claim': [LIMITS.patterns, (n) => task({}, { claims: many(n, (i) => `d${i}/**`) })],
  'A pattern': [LIMITS.patternCharacters, (n) => task({}, { claims: ['a*'.repeat(n).slice(0, n)] })],
  'A chat message': [
    CHAT_LIMITS.messageCharacters,
    async (n, api) => ['POST', `${await paused(api)}/chat`, { text: words(n) }],
  ],
  'A value in a context': [CONTEXT_LIMITS.valueBytes, (n) => ['PUT', '/context/k', { value: text(n) }]],
  'A lesson': [LESSON_LIMITS.characters, (n) => ['POST', '/lessons', { text: words(n) }]],
  "A rating's comment": [
    MAX_COMMENT_CHARACTERS,
    async (n, api) => ['POST', `${await finished(api)}/rate`, { score: 3, comment: words(n) }],
  ],
};

/** How many of a thing there may be. On the way past one of these, all up to it must be taken. */
const COUNTS: Readonly<Record<string, Edge>> = {
  "A project's agents": definitions('agent', '', { role: 'analysis', prompt: 'Work.' }),
  "A project's templates": definitions('template', 'templates/', { text: 'Be brief.' }),
  "A project's workflows": definitions('workflow', 'workflows/', { subtasks: [step('a')] }),
  Schedules: [
    SCHEDULE_LIMITS.schedules,
    (n, api) => lastOf(n, api, (i) => ['PUT', `/schedules/s${i}`, { cron: '@yearly', goal: 'Work.' }]),
  ],
  Webhooks: [
    MAX_DESTINATIONS,
    (n, api) => lastOf(n, api, (i) => ['POST', '/webhooks', { url: `${NOWHERE}${i}` }]),
  ],
  'Messages for one subtask': [
    LIMITS.mailbox,
    async (n, api) => {
      const path = `${await paused(api)}/messages`;
      return lastOf(n, api, (i) => ['POST', path, { to: 'a', body: `${i}` }]);
    },
  ],
  'Messages in a task': [
    LIMITS.messages,
    async (n, api) => {
      const { id } = await api.post(
        '/tasks',
        planned(
          many(20, (i) => step(`s${i}`)),
          { paused: true },
        ),
      );
      return lastOf(n, api, (i) => ['POST', `/tasks/${id}/messages`, { to: `s${i % 20}`, body: `${i}` }]);
    },
  ],
  'Turns of a chat': [
    CHAT_LIMITS.turns,
    async (n, api) => {
      const path = `${await paused(api)}/chat`;
      for (let turn = 1; turn < n; turn++) {
        await api.post(path, { text: 'Well?' });
        await api.get(`${path}/${turn}?wait=20`);
      }
      return ['POST', path, { text: 'Well?' }];
    },
  ],
  'Keys in a context': [
    CONTEXT_LIMITS.keys,
    (n, api) => lastOf(n, api, (i) => ['PUT', `/context/k${i}`, { value: 'x' }]),
  ],
};

export const EDGES = { ...SIZES, ...COUNTS };
