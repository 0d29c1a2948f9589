/** Two tasks on a part of Muster's own source, and the scripted model that does them. */
import { readdir, readFile } from 'node:fs/promises';
import type { TaskRequest } from '../../clients/sdk/index.js';
import type { ModelServerRequest, ScriptedReply } from '../../test/support/model-server.js';

export const LONG_LOOP_TURNS = 100;

const FOLDERS = ['shared/models', 'shared/domain', 'shared/core', 'shared/agents'];
const LONG_LOOP_BUDGET = { max_tokens: 100_000_000 };

const paths = await Promise.all(
  FOLDERS.map(async (folder) =>
    (await readdir(folder)).filter((name) => name.endsWith('.ts')).map((name) => `${folder}/${name}`),
  ),
).then((lists) => lists.flat());

const call = (name: string, values: object = {}): ScriptedReply => ({
  toolCalls: [{ name, arguments: values }],
});
const read = (index: number): ScriptedReply => call('read_file', { path: paths[index % paths.length] });

const PLAN = [
  { id: 'survey', agent: 'analysis', instructions: 'Find where prices are worked out.', depends_on: [] },
  { id: 'write', agent: 'code', instructions: 'Write cents.mjs and its test.', depends_on: ['survey'] },
  { id: 'explain', agent: 'code', instructions: 'Describe it in CENTS.md.', depends_on: ['survey'] },
];
const TEST = `import assert from 'node:assert';
import test from 'node:test';
import { cents } from './cents.mjs';

test('rounds', () => assert.equal(cents(0.126), 13));
`;

/** Each subtask's replies. The author's first try fails the gate, and is mended. */
const SCRIPT: Readonly<Record<string, readonly ScriptedReply[]>> = {
  _plan: [JSON.stringify({ subtasks: PLAN })],
  survey: [
    call('search_files', { text: 'costUsd' }),
    read(0),
    read(1),
    'Prices are in shared/models/prices.ts.',
  ],
  write: [
    ...[2, 3, 4].map(read),
    call('escalate', { question: 'Should a half cent round up?' }),
    call('write_file', { path: 'cents.test.mjs', content: TEST }),
    call('write_file', {
      path: 'cents.mjs',
      content: 'export const cents = (usd) => Math.floor(usd * 100);\n',
    }),
    'cents.mjs turns dollars into cents.',
  ],
  explain: [read(5), call('write_file', { path: 'CENTS.md', content: 'Dollars, in cents.\n' }), 'Described.'],
  '_mend-1': [
    call('read_file', { path: 'cents.mjs' }),
    call('edit_file', { path: 'cents.mjs', old_text: 'floor', new_text: 'round' }),
    call('run_checks'),
    'It rounds now.',
  ],
  long: [...Array.from({ length: LONG_LOOP_TURNS }, (_, index) => read(index)), 'All read.'],
};

const ANSWERS: Readonly<Record<string, string>> = {
  coordinator: '{"decision": "answer", "text": "Yes."}',
  validator: 'It cuts the fraction off, and should round.',
  reviewer: '{"findings": [], "verdict": "approve"}',
};

const turns = new Map<string, number>();

/** A call that has no script is refused, which ends its task at once. */
export function replyTo({ agent, subtask, execution }: ModelServerRequest): ScriptedReply {
  const turn = turns.get(execution) ?? 0;
  turns.set(execution, turn + 1);
  return ANSWERS[agent] ?? SCRIPT[subtask]?.[turn] ?? { status: 400, json: { message: 'Counted.' } };
}

function readFiles(): Promise<{ path: string; content: string }[]> {
  return Promise.all(paths.map(async (path) => ({ path, content: await readFile(path, 'utf8') })));
}

export async function aTypicalTask(): Promise<TaskRequest> {
  return {
    goal: 'Add a function that turns dollars into cents, with a test and a note',
    files: await readFiles(),
    escalations: { coordinator: true },
  };
}

export async function aLongLoop(): Promise<TaskRequest> {
  return {
    goal: 'Read the project',
    plan: { subtasks: [{ id: 'long', agent: 'reader', instructions: 'Read every file.' }] },
    files: await readFiles(),
    budget: LONG_LOOP_BUDGET,
  };
}
