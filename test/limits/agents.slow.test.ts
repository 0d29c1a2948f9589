/** The limits that only a running task can reach. */
import { expect, it } from 'vitest';
import { MAX_NOTE_CHARACTERS } from '../../shared/agents/tools/remember.js';
import { LIMITS } from '../../shared/domain/limits.js';
import { WORKFLOW_LIMITS } from '../../shared/workflows/schema.js';
import { call, delegate, lastMessage, planned, startMuster, step, turnOf } from '../support/muster.js';

it('a task gets its most children, and the agent that asks for another is told and goes on', async () => {
  const muster = await startMuster((request) => {
    if (!/^p\d+$/.test(request.subtask)) return 'ok';
    if (turnOf(request) > 0) return lastMessage(request);
    return { toolCalls: Array.from({ length: LIMITS.children }, (_, i) => delegate('leaf', `Part ${i}.`)) };
  });
  await muster.put('/agents/leaf', { role: 'analysis', prompt: 'Work.' });
  await muster.put('/agents/lead', { role: 'analysis', prompt: 'Delegate.', tools: ['delegate'] });
  const parents = Math.floor(LIMITS.childrenOfTask / LIMITS.children) + 1;
  const subtasks = Array.from({ length: parents }, (_, i) => step(`p${i}`, [], { agent: 'lead' }));

  const { id } = await muster.post('/tasks', planned(subtasks, { max_parallel: 64 }));
  let task = await muster.get(`/tasks/${id}?wait=20`);
  while (task.status === 'running') task = await muster.get(`/tasks/${id}?wait=20`);

  expect(task.status).toBe('completed');
  expect(task.subtasks).toHaveLength(parents + LIMITS.childrenOfTask);
  expect(task.result.output).toContain(`only ${LIMITS.childrenOfTask} subtasks`);
}, 240_000);

it.each([
  ['wait_for_mail', LIMITS.waitSeconds, { timeout_seconds: LIMITS.waitSeconds + 1 }],
  ['remember', MAX_NOTE_CHARACTERS, { note: 'x'.repeat(MAX_NOTE_CHARACTERS + 1) }],
])('%s names its limit to an agent that passes it', async (tool, limit, args) => {
  const muster = await startMuster((request) =>
    turnOf(request) === 0 ? call(tool, args) : lastMessage(request),
  );
  await muster.put('/learning', { enabled: true, reflection: false });
  await muster.put('/agents/own', { role: 'analysis', prompt: 'Work.', tools: [tool] });

  const task = await muster.run(planned([step('a', [], { agent: 'own' })]));

  expect(task.result.output).toContain(`<=${limit}`);
});

it('an expression that builds too much is refused before its task starts', async () => {
  const muster = await startMuster(() => 'ok');
  const when = 'inputs.copies.map(n, inputs.text + "!").size() > 0';
  await muster.put('/workflows/w', { subtasks: [step('a', [], { when })] });
  const text = 'x'.repeat(WORKFLOW_LIMITS.expressionSize / 100);
  const taskOf = (copies: number) => ({ workflow: 'w', inputs: { text, copies: Array(copies).fill(0) } });

  expect(await muster.request('POST', '/tasks', taskOf(101))).toMatchObject({
    status: 400,
    body: { detail: expect.stringContaining(`more than ${WORKFLOW_LIMITS.expressionSize}`) },
  });
});
