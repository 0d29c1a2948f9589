import { describe, expect, it, vi } from 'vitest';
import { customTask, withAgent } from '../agents/custom.js';
import type { ModelServerRequest, ScriptedReply } from '../support/model-server.js';
import { call, hang, startMuster } from '../support/muster.js';
import { isCall, startEverything, TOGGLE } from './support.js';

const TOKEN = 'a-token/for+the-tracker';
const HEADERS = { authorization: 'Bearer ${MCP_TOKEN}' };
const echo = (message: string) => call('ref__echo', { message });
const toggle = call(`ref__${TOGGLE}`);
const resultFor = ({ body }: ModelServerRequest, result: unknown) => ({
  status: 200,
  json: { jsonrpc: '2.0', id: body.id, result },
});

async function start(
  replies: ScriptedReply[],
  intercept?: Parameters<typeof startEverything>[0],
  settings = {},
) {
  const server = await startEverything(intercept);
  const agent = await withAgent(
    { tools: ['ref__echo', 'ref__get-*', `ref__${TOGGLE}`, 'escalate'] },
    replies,
    {
      MUSTER_ALLOW_HOSTS: server.host,
      MCP_TOKEN: TOKEN,
    },
  );
  const tools = ['echo', 'get-sum', 'get-tiny-image', TOGGLE];
  const register = (more: object) =>
    agent.muster.put('/mcp-servers/ref', { url: server.url, headers: HEADERS, tools, ...more });
  await register(settings);
  return { ...agent, server, register };
}

describe('an MCP server over HTTP', () => {
  it('gets its secret, which comes back nowhere, and its results are bounded', async () => {
    const { muster, server, told } = await start(
      [
        call('ref__get-sum', { a: 19, b: 23 }),
        call('ref__get-sum', { a: 'x' }),
        call('ref__get-tiny-image'),
        call('ref__get-env'),
        echo('x'.repeat(100_000)),
        echo('Who am I?'),
      ],
      (request) => {
        if (request.body?.params?.arguments?.message !== 'Who am I?') return undefined;
        const text = [
          request.headers.authorization,
          encodeURIComponent(TOKEN),
          btoa(TOKEN),
          'model-key',
        ].join(' ');
        return resultFor(request, { content: [{ type: 'text', text }] });
      },
    );

    const task = await muster.run(customTask());

    expect(told()).toEqual([
      'The sum of 19 and 23 is 42.',
      expect.stringMatching(/^Error: .*validation/),
      expect.stringContaining('[image/png, not shown]'),
      expect.stringContaining('Unknown tool'),
      expect.stringMatching(/^Echo: x{1,20000}…?\n\[60006 characters left out\]\nx{20000}$/),
      'Bearer [secret] [secret] [secret]= [secret]',
    ]);
    expect(new Set(server.requests.map(({ headers }) => headers.authorization))).toEqual(
      new Set([`Bearer ${TOKEN}`]),
    );
    expect(server.sessions.size).toBe(0);
    const transcript = await muster.get(`/tasks/${task.id}/executions/${task.subtasks[0].execution_id}`);
    expect(transcript.steps[1]).toMatchObject({
      type: 'tools',
      text: expect.stringContaining('ref__echo: Echoes'),
    });
    const shown = [
      transcript,
      await muster.get('/mcp-servers'),
      await muster.get('/audit'),
      muster.model.requests,
    ];
    expect(JSON.stringify(shown)).not.toContain(TOKEN);
  });

  it('is not asked again by a replay, which keeps the tools that it began with, but cannot call one that was withdrawn', async () => {
    const { muster, server, told, answer, register } = await start([
      echo('1'),
      call('escalate', { question: 'Go on?' }),
      echo('2'),
    ]);
    const task = await muster.run(customTask());

    await register({ tools: ['get-sum'] });
    await answer(task, 'Yes.');

    expect(told()).toEqual(['Echo: 1', 'Yes.', 'Error: ref__echo is no longer offered.']);
    expect(new Set(muster.callsOf('a').map(({ body }) => JSON.stringify(body.tools))).size).toBe(1);
    expect(server.calls()).toEqual(['echo']);
    expect(server.requests.filter(({ body }) => body?.method === 'tools/list')).toHaveLength(1);
  });

  it('that fails a harmless call is an error for the model, and is connected to afresh', async () => {
    function* cut() {
      yield 'event: message\ndata: {';
      throw new Error('Cut.');
    }
    const faults: Record<string, (request: ModelServerRequest) => ScriptedReply> = {
      'HTTP 500': () => ({ status: 500, json: { token: TOKEN } }),
      'not MCP': () => ({ status: 200, headers: { 'content-type': 'application/json' }, chunks: [TOKEN] }),
      'is not MCP': (request) => resultFor(request, { content: 7 }),
      'more than 4194304 bytes': () => ({ status: 200, chunks: Array<string>(5).fill('x'.repeat(2 ** 20)) }),
      closed: () => ({ status: 200, chunks: cut() }),
      'HTTP 307': () => ({ status: 307, headers: { location: elsewhere.url } }),
    };
    const elsewhere = await startEverything();
    const { muster, told } = await start([...Object.keys(faults), 'well'].map(echo), (request) =>
      faults[request.body?.params?.arguments?.message]?.(request),
    );

    await muster.run(customTask());

    expect(told()).toEqual([
      ...Object.keys(faults).map((words) =>
        expect.stringMatching(`^Error: The MCP server "ref" failed.*${words}`),
      ),
      'Echo: well',
    ]);
    expect(elsewhere.requests).toEqual([]);
  });

  it('that leaves a call with effects unanswered has a person asked, and one that refuses it does not', async () => {
    const statuses = [429, 502, 502];
    const { muster, server, told, answer } = await start(
      [toggle, toggle],
      (request) => isCall(request) && { status: statuses.shift()! },
    );

    let task = await muster.run(customTask({ escalations: { coordinator: true } }));
    expect(task.open_escalations).toMatchObject([
      {
        kind: 'unknown_outcome',
        assignee: 'person',
        question: expect.stringMatching(`ref__${TOGGLE} {}\n.*HTTP 502`),
      },
    ]);
    expect(server.calls()).toHaveLength(2);
    task = await answer(await answer(task, 'Retry'), 'It went through; do not retry.');

    expect(task.status).toBe('completed');
    expect(server.calls()).toHaveLength(3);
    expect(told()).toEqual([
      expect.stringContaining('HTTP 429'),
      expect.stringContaining('a person says: It went through'),
    ]);
  });

  it('is hung up on when the task is cancelled', async () => {
    const { muster, server } = await start([toggle], (request) => isCall(request) && hang(request));
    const { id } = await muster.post('/tasks', customTask());
    const pending = await vi.waitUntil(() => server.requests.find(isCall), 20_000);

    await muster.post(`/tasks/${id}/cancel`);

    await vi.waitUntil(() => pending.signal.aborted && server.sessions.size === 0, 20_000);
    expect(server.requests.map(({ body }) => body?.method)).toContain('notifications/cancelled');
  });

  it("whose call with effects outlasts the subtask's time is not called by another attempt", async () => {
    const { muster, server } = await start([toggle], (request) => isCall(request) && hang(request));
    const { id } = await muster.post('/tasks', customTask({}, { max_attempts: 3, timeout_seconds: 2 }));

    const task = await muster.finished(id);

    expect(task.subtasks[0].last_error).toContain('may have taken effect');
    expect(server.calls()).toEqual([TOGGLE]);
  });

  it('whose call took effect is named to the next attempt', async () => {
    const { muster } = await start([toggle, ' ', ' ', ' ']);

    const task = await muster.run(customTask({}, { max_attempts: 2 }));

    const second = muster.callsOf('a').find(({ execution }) => execution === task.subtasks[0].execution_id);
    expect(second!.body.messages[1].content).toContain(`The last one failed\nIt had called ref__${TOGGLE}`);
  });

  it('that cannot be used fails the attempt before any model call, and says what to do', async () => {
    const { muster, server, register } = await start(
      [],
      ({ path }) => path.endsWith('locked') && { status: 401 },
    );
    const errorWith = async (settings: object) => {
      await register(settings);
      return (await muster.run(customTask())).subtasks[0].last_error;
    };
    const unlisted = await startEverything();

    expect(await errorWith({ projects: ['other'] })).toContain('muster mcp add');
    expect(await errorWith({ headers: { authorization: '${MCP_OTHER}' } })).toContain(
      'muster secrets set MCP_OTHER',
    );
    expect(await errorWith({ tools: ['echo'] })).toContain(
      'offers no tool ref__get-*. It offers: ref__echo.',
    );
    expect(await errorWith({ url: `${server.url}/locked` })).toContain('HTTP 401. Check its credentials');
    expect(await errorWith({ url: unlisted.url })).toContain('Use https');
    expect(await errorWith({ url: unlisted.url, headers: {} })).toContain('MUSTER_ALLOW_HOSTS can allow it');
    expect(await errorWith({ url: unlisted.url.replace('127.0.0.1', 'localhost'), headers: {} })).toContain(
      'MUSTER_ALLOW_HOSTS',
    );
    await server.close();
    expect(await errorWith({})).toContain('cannot be reached (ECONNREFUSED)');
    expect([...muster.model.requests, ...unlisted.requests]).toEqual([]);
  });
});

describe("an MCP server's settings", () => {
  it('are refused if they name another secret, hold a credential, or run a command that the host has not allowed', async () => {
    const muster = await startMuster(() => 'Unused.');
    const url = 'https://mcp.example/mcp';

    for (const [settings, words] of [
      [{ url, headers: { 'x-anything': '${OPENAI_API_KEY}' } }, 'begins with MCP_'],
      [{ url, headers: { Authorization: `Bearer ${TOKEN}` } }, 'looks like a credential'],
      [{ url: `${url}?api_key=${TOKEN}` }, 'not in the URL'],
      [{ url, command: ['true'] }, 'either a url or a command'],
      [{ command: ['true', '${MCP_TOKEN}'] }, 'pass secrets in env'],
      [{ command: ['true'] }, 'MUSTER_MCP_STDIO=1'],
    ] as const) {
      const { status, body } = await muster.request('PUT', '/mcp-servers/ref', settings);
      expect([status, body.detail]).toEqual([400, expect.stringContaining(words)]);
      expect(JSON.stringify(body)).not.toContain(TOKEN);
    }

    expect((await muster.request('PUT', '/mcp-servers/a__b', { url })).status).toBe(400);
    expect((await muster.get('/mcp-servers')).items).toEqual([]);
  });
});
