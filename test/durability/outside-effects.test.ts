import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { API_KEY } from '../../bench/processes.js';
import { isCall, isRunning, startEverything, stubbornCommand, TOGGLE } from '../mcp/support.js';
import { apiOf } from '../support/api.js';
import { call, hang, lastMessage, planned, step, subtask, turnOf } from '../support/muster.js';
import { aHome, aModel, eventually, serve } from './support/serve.js';

it('after a SIGKILL, a call with effects is escalated, a harmless one is repeated, and no server is left running', async () => {
  const home = aHome();
  const idFile = join(home, 'ids');
  let isKilled = false;
  const server = await startEverything((request) => isCall(request) && !isKilled && hang(request));
  const calls = { change: call(`ref__${TOGGLE}`), look: call('ref__echo', { message: 'again' }) };
  const model = await aModel((request) =>
    turnOf(request) === 0 ? calls[request.subtask as keyof typeof calls] : lastMessage(request),
  );
  const launcher = ['env', `MUSTER_ALLOW_HOSTS=${server.host}`];
  const first = await serve(home, model, [...launcher, 'MUSTER_MCP_STDIO=1']);
  const before = apiOf(first, API_KEY);
  await first.client.putMcpServer('ref', { url: server.url, tools: ['echo', TOGGLE] });
  await first.client.putMcpServer('stubborn', { command: stubbornCommand(idFile) });
  for (const name of ['ref', 'stubborn'])
    await before.put(`/agents/${name}`, {
      role: 'analysis',
      prompt: 'Use your tools.',
      tools: [`${name}__*`],
    });
  const { id } = await before.post(
    '/tasks',
    planned(['change', 'look'].map((name) => step(name, [], { agent: 'ref' }))),
  );
  const other = await before.post('/tasks', planned([step('wait', [], { agent: 'stubborn' })]));
  const ids = () => (existsSync(idFile) ? readFileSync(idFile, 'utf8').trim().split(' ') : []);
  await eventually(() => server.calls().length === 2 && ids().filter(isRunning).length === 2);

  await first.end('SIGKILL');
  isKilled = true;
  await eventually(() => !ids().some(isRunning));
  const after = apiOf(await serve(home, model, launcher), API_KEY);

  const blocked = await after.settled(id);
  expect(subtask(blocked, 'look').status).toBe('completed');
  expect(blocked.open_escalations).toMatchObject([{ kind: 'unknown_outcome', subtask_id: 'change' }]);
  await after.post(`/escalations/${blocked.open_escalations[0].id}/resolve`, { answer: 'It took effect.' });
  expect((await after.finished(id)).result.output).toMatch(/a person says: It took effect\.\s+Echo: again/);
  expect(server.calls().sort()).toEqual(['echo', 'echo', TOGGLE]);
  expect(model.requests).toHaveLength(4);
  // The setting is the host's, so a command that was saved under it does not run without it.
  expect((await after.finished(other.id)).subtasks[0].last_error).toContain('MUSTER_MCP_STDIO=1');
});
