import { expect, it, vi } from 'vitest';
import { everything, isCall, TOGGLE } from '../mcp/support.js';
import { call, hang, lastMessage, planned, step, turnOf } from '../support/muster.js';
import { RECOVERY, startJourney } from './support/journey.js';

const TOKEN = 'the-token-of-an-mcp-server';

it('an agent uses an MCP server within its permissions, and a call that a crash cut short is not sent again', async () => {
  const server = everything();
  const replies = [
    call('ref__get-sum', { a: 19, b: 23 }),
    call('ref__echo', { message: 'Denied.' }),
    call(`ref__${TOGGLE}`),
  ];
  // A deployment under test can reach one address, so the MCP server shares the model's.
  const muster = await startJourney((request) => {
    if (request.path !== '/mcp') return replies[turnOf(request)] ?? 'Done.';
    if (request.headers.authorization !== `Bearer ${TOKEN}`) return { status: 401 };
    return request.body?.params?.name === TOGGLE ? hang(request) : server.answer(request);
  });
  const called = () => muster.model.requests.filter(isCall).map(({ body }) => body.params.name);
  await muster.host.storeSecret('MCP_TOKEN', TOKEN);
  const settings = {
    url: `${muster.host.modelOrigin}/mcp`,
    headers: { authorization: 'Bearer ${MCP_TOKEN}' },
    projects: [muster.project],
    tools: ['get-sum', 'echo', TOGGLE],
  };

  expect((await muster.request('PUT', '/mcp-servers/ref', settings)).status).toBe(403);
  expect(
    (await muster.owner.request('PUT', '/mcp-servers/ref', { command: ['true'] })).body.detail,
  ).toContain('In AWS');
  await muster.owner.put('/mcp-servers/ref', settings);
  expect((await muster.get('/mcp-servers')).items).toEqual([
    { name: 'ref', transport: 'http', settings: null },
  ]);
  await muster.put('/agents/user', {
    role: 'analysis',
    prompt: 'Use your tools.',
    tools: ['ref__*'],
    permissions: [
      { effect: 'deny', tools: ['ref__echo'] },
      { effect: 'ask', tools: ['ref__toggle*'] },
    ],
  });

  const { id, open_escalations } = await muster.run(planned([step('a', [], { agent: 'user' })]));
  expect(open_escalations).toMatchObject([{ kind: 'permission' }]);
  expect(called()).toEqual(['get-sum']);
  await muster.post(`/escalations/${open_escalations[0].id}/resolve`, { answer: 'yes' });
  await vi.waitUntil(() => called().includes(TOGGLE), 30_000);
  await muster.host.killWorkers('analysis');
  muster.expectFaults(/failed: It was killed/);
  const isBlocked = async () => (await muster.get(`/tasks/${id}`)).status === 'blocked';
  await vi.waitUntil(() => muster.host.sweep().then(isBlocked), RECOVERY);

  const [unknown] = (await muster.settled(id)).open_escalations;
  expect(unknown.kind).toBe('unknown_outcome');
  await muster.post(`/escalations/${unknown.id}/resolve`, { answer: 'It took effect.' });

  expect((await muster.finished(id)).status).toBe('completed');
  expect(called()).toEqual(['get-sum', TOGGLE]);
  expect(muster.callsOf('a').slice(1).map(lastMessage)).toEqual([
    'The sum of 19 and 23 is 42.',
    expect.stringContaining('You may not use ref__echo'),
    expect.stringContaining('It took effect.'),
  ]);
  const events = (await muster.get(`/tasks/${id}/events`)).items;
  expect(events.filter(({ type }: any) => type === 'execution.denied')).toHaveLength(1);
  const audited = (await muster.get('/audit')).items.filter(({ action }: any) => action === 'callTool');
  expect(audited).toMatchObject([{ status: 403, fields: { agent: 'user', tool: 'ref__echo' } }]);
  expect(JSON.stringify([await muster.host.log(), muster.callsOf('a'), events])).not.toContain(TOKEN);
  await muster.owner.delete('/mcp-servers/ref');
});
