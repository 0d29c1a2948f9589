/** `npm run fuzz:api`: runs schemathesis, seeded, against a local server that has tasks behind its ids. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { stringify } from 'smol-toml';
import { MusterClient } from '../../clients/sdk/index.js';
import { startServer } from '../../local/server.js';
import { parseSettings } from '../../shared/settings.js';
import { startModelServer } from '../support/model-server.js';

const VERSION = '4.32.5';
const VENV = resolve(`node_modules/.cache/schemathesis-${VERSION}`);
/** Given a made-up URL, the server would look its host up. test/parsers/requests.slow.test.ts fuzzes these and /mcp. */
const CALLS_OUT = '(createWebhook|putIntegration)';
const CHECKS = [
  'not_a_server_error',
  'response_schema_conformance',
  'content_type_conformance',
  'status_code_conformance',
  'ignored_auth',
];

async function run(program: string, args: string[], cwd?: string): Promise<void> {
  const [code] = await once(spawn(program, args, { cwd, stdio: 'inherit' }), 'exit');
  if (code !== 0) throw new Error(`${program} exited with ${code}.`);
}

/** A task with one finished subtask and one open question. Made-up ids would meet only a 404. */
async function seedIds(client: MusterClient): Promise<Record<string, string>> {
  const subtasks = ['done', 'ask'].map((id) => ({ id, agent: 'analysis', instructions: 'Do it.' }));
  const { id } = await client.createTask({ goal: 'A goal', plan: { subtasks } });
  for await (const { type } of client.watchTask(id)) if (type === 'task.blocked') break;
  const task = await client.getTask(id);
  return {
    'path.task_id': id,
    'path.subtask_id': 'done',
    'path.execution_id': task.subtasks[0]!.execution_id!,
    'path.id': task.open_escalations[0]!.id,
    'path.project': 'default',
  };
}

if (!existsSync(`${VENV}/bin/schemathesis`)) {
  await run('python3', ['-m', 'venv', VENV]);
  await run(`${VENV}/bin/pip`, [
    'install',
    '--quiet',
    '--disable-pip-version-check',
    `schemathesis==${VERSION}`,
  ]);
}

const folder = mkdtempSync(join(tmpdir(), 'muster-fuzz-'));
const question = { toolCalls: [{ name: 'escalate', arguments: { question: 'Why?' } }] };
const plan = JSON.stringify({ subtasks: [{ id: 'a', agent: 'analysis', instructions: 'Do it.' }] });
const model = await startModelServer(({ subtask, agent }) =>
  subtask === 'ask' ? question : agent === 'planner' ? plan : 'ok',
);
const errors: unknown[] = [];
const server = await startServer({
  port: 0,
  dataDir: join(folder, 'data'),
  settings: parseSettings({
    // A retry may name any model, so every provider that needs no key leads to the scripted one.
    ...Object.fromEntries(
      ['OPENAI_BASE_URL', 'BEDROCK_BASE_URL', 'LLAMACPP_BASE_URL', 'OLLAMA_HOST'].map((name) => [
        name,
        model.url,
      ]),
    ),
    MODEL_DEFAULT: 'test-model',
    MODEL_PRICES: 'test-model=1/1',
  }),
  logger: { info: () => undefined, error: (message, fields) => void errors.push({ message, ...fields }) },
});

try {
  const ids = await seedIds(new MusterClient({ url: server.url, apiKey: server.adminKey }));
  // One request in a long poll would take longer than all the others together.
  const parameters = { ...ids, 'query.wait': 0 };
  const common = [
    '--seed',
    '1',
    '--checks',
    CHECKS.join(),
    // It takes JSON-RPC, which its schema here does not describe.
    '--exclude-path',
    '/mcp',
    '--header',
    `Authorization: Bearer ${server.adminKey}`,
  ];
  const fuzz = (config: object, ...args: string[]): Promise<void> => {
    writeFileSync(join(folder, 'schemathesis.toml'), stringify(config));
    return run(`${VENV}/bin/schemathesis`, ['run', `${server.url}/openapi.json`, ...common, ...args], folder);
  };
  // First with real ids, which must outlive the run; then with whatever it makes up, or learns from answers.
  await fuzz(
    { parameters },
    '--max-examples',
    '50',
    '--phases',
    'coverage,fuzzing',
    '--exclude-operation-id-regex',
    `^((delete|cancel)Task|${CALLS_OUT})$`,
  );
  await fuzz(
    { parameters: { 'query.wait': 0 } },
    '--max-examples',
    '20',
    '--exclude-operation-id-regex',
    `^${CALLS_OUT}$`,
  );
  if (errors.length > 0)
    throw new Error(`The server logged errors: ${JSON.stringify(errors.slice(0, 5), null, 2)}`);
} finally {
  await server.stop();
  await model.close();
  rmSync(folder, { recursive: true });
}
