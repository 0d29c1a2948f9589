/** Every operation in the OpenAPI document, with what it needs to succeed. */
import { expect } from 'vitest';
import { RunRecord } from '../../../shared/learning/history/store.js';
import { aRun, aTrial } from '../../learning/runs.js';
import { APPROVE, call, planned, startMuster, step, turnOf, write } from '../../support/muster.js';

export const KEYLESS = ['getHealth', 'getOpenApi', 'openConsole', 'download', 'upload'];
/** Their ids are names that each project chooses for itself, so a stranger acts on its own. */
const BY_OWN_NAME = [
  'putAgent',
  'validateAgent',
  'putTemplate',
  'putSchedule',
  'putIntegration',
  'validateTemplate',
  'putWorkflow',
  'validateWorkflow',
  'setContext',
  'deleteContext',
  'dismissSuggestion',
];
/** They need a sign-in code or a session, and tell the holder of a key so. */
export const NOT_FOR_KEYS = ['createSession', 'endSession'];
/** A closed port of this machine. */
const NOWHERE = 'http://127.0.0.1:1/';
export const SECRET = 'confidential';
/** For each role that an operation can need, those that must be refused. */
export const LESSER: Record<string, string[]> = {
  viewer: ['runner'],
  operator: ['runner', 'viewer'],
  admin: ['runner', 'viewer', 'operator'],
  owner: ['runner', 'viewer', 'operator', 'admin'],
  runner: ['viewer', 'operator'],
};
/** Beyond the one version and lesson that a stranger makes in a library of its own. */
const EXPERIENCE_IDS: Record<string, string> = { version: '3', lesson_id: 'e2-1' };
const ROLLOUT = { task_id: 'task_1', passed: true };
const RUNNER = { name: 'laptop', programs: [], labels: ['db'], slots: 1, runs: [] };

/** What each operation needs to get past validation, so that it is the key that stops it. */
const BODIES: Record<string, object> = {
  createTask: planned([step('a')]),
  sendMcpMessage: { jsonrpc: '2.0', id: 1, method: 'tools/list' },
  prioritizeTask: { priority: 1 },
  prioritizeSubtask: { priority: 1 },
  stopBefore: { subtask_ids: [] },
  changeBudget: { max_tokens: 1 },
  sendMessage: { to: '*', body: 'Hello.' },
  resolveEscalation: { answer: 'Yes.' },
  setProjectBudget: { period: 'day', max_tokens: 1 },
  setLearning: { advice_tokens: 500 },
  setSkill: { pinned: 'own' },
  resetSkill: {},
  estimatePlan: { subtasks: [step('a')] },
  editHistory: { pinned: true },
  addLesson: { text: 'Mine.' },
  rateTask: { score: 3 },
  setCache: {},
  proposeExperienceVersion: {
    base: null,
    parent: null,
    agent: 'code',
    changes: [{ action: 'add', text: 'Mine.' }],
    taught_by: { problem: 'p', task_ids: ['task_1'] },
  },
  recordExperienceTrial: { results: [{ problem: 'p', before: [ROLLOUT], after: [ROLLOUT] }] },
  addExperienceLesson: { agent: 'code', text: 'Mine.' },
  editExperienceLesson: { pinned: true },
  setRetention: { delete_after_days: 0 },
  createKey: { name: 'A key', role: 'admin' },
  createProjectKey: { name: 'A key', role: 'admin' },
  createProject: { name: 'third' },
  putMcpServer: { url: 'https://mcp.example/mcp' },
  putIntegration: { kind: 'bare' },
  publishTask: { to: 'bare' },
  createUploads: { blobs: [] },
  setContext: { value: 'Mine.' },
  setTaskContext: { value: 'Mine.' },
  sendChat: { text: 'Well?' },
  pollRunner: { ...RUNNER, slots: 0 },
  finishRun: {
    outcome: { error: { code: 'crashed', message: '' } },
    spent: { input_tokens: 0, output_tokens: 0, cost_usd: null, model: null, complete: true },
    isolation: 'none',
  },
  pushDefinitions: { files: [] },
  putAgent: { role: 'analysis', prompt: 'Mine.' },
  createWebhook: { url: NOWHERE },
  changeWebhook: {},
  changeChannel: {},
  createChannel: { slack_secret: 'INTEGRATION_WALK' },
  putSchedule: { cron: '@yearly', goal: 'Mine.' },
  putTemplate: { text: 'Mine.' },
  putWorkflow: { subtasks: [step('a')] },
  restoreWorkflow: { version: 1 },
  restoreAgent: { version: 1 },
  restoreTemplate: { version: 1 },
  reviseTask: { feedback: 'More.' },
};

/** The default project, with something behind every id that a path can have, and a second project. */
export async function startTwoProjects() {
  const muster = await startMuster(
    (request) => {
      if (request.agent === 'reviewer') return APPROVE;
      if (request.agent === 'coordinator')
        return JSON.stringify({ reply: SECRET, actions: [{ action: 'pause' }] });
      if (request.subtask === 'ask') return call('escalate', { question: `Is this ${SECRET}?` });
      return request.subtask === 'write' && turnOf(request) === 0 ? write({ 'a.md': SECRET }) : 'ok';
    },
    { MUSTER_ALLOW_HOSTS: new URL(NOWHERE).host, MUSTER_ADAPTERS: 'test/integrations/support/bare.mjs' },
  );
  const task = await muster.run(
    planned([step('write', [], { agent: 'code' }), step('ask')], { goal: SECRET }),
  );
  const issue = async (role: string) =>
    (await muster.post('/keys', { name: SECRET, role })) as { id: string; secret: string };
  const keys = {
    viewer: await issue('viewer'),
    operator: await issue('operator'),
    admin: await issue('admin'),
    runner: await issue('runner'),
  };
  await muster.post(
    '/tasks',
    planned([step('a')], {
      files: [{ path: 'a.md', content: SECRET }],
      checks: [{ name: SECRET, command: ['true'], runs_on: 'db' }],
    }),
  );
  let claim: any;
  await expect
    .poll(async () => ({ claim } = await muster.post('/runners/poll', RUNNER)).claim)
    .not.toBeNull();
  const ids: Record<string, string> = {
    task_id: task.id,
    subtask_id: 'write',
    execution_id: task.subtasks[0].execution_id,
    id: task.open_escalations[0].id,
    key_id: keys.viewer.id,
    run_id: claim.run_id,
    project: 'default',
    server: 'tracker',
    schedule: (await muster.put('/schedules/yearly', { cron: '@yearly', goal: SECRET })).name,
    integration: (await muster.put('/integrations/bare', { kind: 'bare' })).name,
    name: 'own',
    version: '1',
    skill: 'juggling',
    suggestion_id: `sug_${'0'.repeat(24)}`,
    lesson_id: (await muster.post('/lessons', { text: SECRET })).id,
    key: 'note',
    turn: '1',
    action: '1',
  };
  await muster.post(`/tasks/${task.id}/chat`, { text: SECRET });
  await muster.get(`/tasks/${task.id}/chat/1?wait=20`);
  for (const owner of ['', `/tasks/${task.id}`]) await muster.put(`${owner}/context/note`, { value: SECRET });
  await muster.put('/agents/own', { role: 'analysis', prompt: SECRET, skills: ['juggling'] });
  const run = aRun(1, [aTrial('write')], { task_id: task.id, goal: SECRET });
  await new RunRecord(muster.ports.records, { project: 'default', task_id: task.id }).write(
    run,
    1,
    Date.now(),
  );
  await muster.put('/workflows/own', { description: SECRET, subtasks: [step('a')] });
  await muster.put('/templates/own', { text: SECRET });
  for (let count = 0; count < 3; count++)
    await muster.post('/experience/lessons', { agent: 'code', text: SECRET });
  const destinationIds: Record<string, Record<string, string>> = {};
  for (const [base, target] of [
    ['/webhooks', { url: NOWHERE }],
    ['/notifications', { slack_secret: 'INTEGRATION_UNSET' }],
  ] as const) {
    const { id } = await muster.post(base, { ...target, events: ['task.failed'], description: SECRET });
    destinationIds[base] = { destination_id: id, delivery_id: (await muster.post(`${base}/${id}/test`)).id };
  }
  const stranger = (await muster.post('/projects', { name: 'other' })).key.secret as string;

  const { paths } = await muster.get('/openapi.json');
  const operations = Object.entries<any>(paths).flatMap(([path, methods]) =>
    Object.entries<any>(methods).map(([method, { operationId: name, security, 'x-role': role }]) => ({
      name: name as string,
      role,
      isKeyless: security?.length === 0,
      hasIds: path.includes('{') && !BY_OWN_NAME.includes(name),
      async send(secret: string | undefined) {
        const target = path.replace(
          /\{(\w+)\}/g,
          (_, id) =>
            (path.startsWith('/experience')
              ? EXPERIENCE_IDS
              : (destinationIds[`/${path.split('/')[1]}`] ?? ids))[id] ??
            expect.unreachable(`No value for ${id}.`),
        );
        const response = await fetch(
          muster.url + target + (['getFile', 'getChange'].includes(name) ? '?path=a.md' : ''),
          {
            method: method.toUpperCase(),
            headers: secret ? { authorization: `Bearer ${secret}` } : {},
            body: JSON.stringify(
              path.startsWith('/runs/')
                ? { token: claim.token, ...BODIES[name] }
                : name === 'saveWorkflow'
                  ? { task_id: task.id }
                  : name === 'createChannel' && secret === stranger
                    ? { slack_secret: 'INTEGRATION_OTHER__WALK' }
                    : BODIES[name],
            ),
          },
        );
        return { status: response.status, text: await response.text() };
      },
    })),
  );
  const guarded = operations.filter(({ isKeyless }) => !isKeyless);
  const state = () =>
    Promise.all(
      [
        `/tasks/${task.id}/events`,
        '/escalations',
        '/keys',
        '/schedules',
        '/integrations',
        '/project',
        '/budget',
        '/agents/own',
        '/templates/own',
        '/context',
        '/experience/versions',
        '/skills',
        '/history',
      ].map(muster.get),
    );
  return { muster, keys, ids, stranger, operations, guarded, state };
}
