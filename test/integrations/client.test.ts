/** The `fetch` that an adapter is given, against servers on loopback. */
import { createHash, createHmac, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { describe, expect, it, onTestFinished } from 'vitest';
import { encodeRecord } from '../../shared/core/versions.js';
import { Integrations } from '../../shared/integrations/integrations.js';
import { systemClock } from '../../shared/ports/clock.js';

const SECRET = 'the-secret/value';
const START_MS = Date.parse('2030-01-01T00:00:00Z');

interface Seen {
  readonly method: string;
  readonly path: string;
  readonly headers: IncomingHttpHeaders;
  readonly body: string;
}
type Reply = [status: number, headers?: Record<string, string>, body?: object] | 'cut';

async function aServer(reply: (request: Seen, count: number) => Reply = () => [200]) {
  const seen: Seen[] = [];
  const server = createServer(async (request, response) => {
    const { method = '', url: path = '', headers } = request;
    const one = { method, path, headers, body: await text(request) };
    const answer = reply(one, seen.push(one));
    if (answer === 'cut') response.destroy();
    else response.writeHead(answer[0], answer[1]).end(JSON.stringify(answer[2]));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => (server.closeAllConnections(), void server.close()));
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, seen };
}

/** Its clock moves only when it sleeps. */
function aClient(url: string, auth?: object, allowHosts = ['127.0.0.1']) {
  const waits: number[] = [];
  const now = () => START_MS + waits.reduce((sum, ms) => sum + ms, 0);
  const clock = { ...systemClock, now, sleep: async (ms: number) => void waits.push(ms) };
  const name = randomUUID();
  const body = encodeRecord({ name, kind: 'plain', url, auth, settings: {}, secrets: {} });
  const integrations = new Integrations({
    ports: { clock, records: { get: async () => ({ body }) } as never },
    allowHosts,
    secrets: { INTEGRATION_SECRET: SECRET, INTEGRATION_ID: 'AKIDEXAMPLE' },
    adapters: { plain: async () => ({ default: { kind: 'plain', check: async () => '' } }) },
  });
  const send = (path = '/', init?: RequestInit) =>
    integrations.use('default', name, { signal: new AbortController().signal }, ({ connection }) =>
      connection.fetch(new URL(path, url), init),
    );
  return { send, waits };
}

const BEARER = { type: 'bearer', token: 'INTEGRATION_SECRET' };
const POST = { method: 'POST', body: '{"a":1}' };

describe('authentication', () => {
  it.each([
    [BEARER, 'authorization', `Bearer ${SECRET}`],
    [{ type: 'header', name: 'X-Key', value: 'INTEGRATION_SECRET' }, 'x-key', SECRET],
    [
      { type: 'basic', username: 'ada', password: 'INTEGRATION_SECRET' },
      'authorization',
      `Basic ${btoa(`ada:${SECRET}`)}`,
    ],
  ])('sends %o to its own origin, and not where that redirects', async (auth, header, value) => {
    const other = await aServer();
    const own = await aServer(() => [302, { location: other.url }]);

    await aClient(own.url, auth).send();

    expect([own.seen[0]!.headers[header], other.seen[0]!.headers[header]]).toEqual([value, undefined]);
  });

  it('keeps an OAuth token, and renews it before it expires or when it is refused', async () => {
    const issuer = await aServer((_, count) => [
      200,
      {},
      { access_token: `token-${count}`, expires_in: 600 },
    ]);
    const service = await aServer((_, count) => [count === 4 ? 401 : 200]);
    const auth = {
      type: 'oauth',
      token_url: issuer.url,
      client_id: 'app',
      client_secret: 'INTEGRATION_SECRET',
      scope: 'a b',
    };
    const { send, waits } = aClient(service.url, auth);

    await send();
    await send();
    waits.push(541_000);
    await send();
    await send('/', POST);

    expect(service.seen.map(({ headers }) => headers.authorization!.at(-1))).toEqual([
      '1',
      '1',
      '2',
      '2',
      '3',
    ]);
    expect(issuer.seen[0]).toMatchObject({
      body: 'grant_type=client_credentials&scope=a+b',
      headers: { authorization: `Basic ${btoa('app:the-secret%2Fvalue')}` },
    });
  });

  it('signs the query and the body by Signature Version 4', async () => {
    const { url, seen } = await aServer();
    const keys = { access_key_id: 'INTEGRATION_ID', secret_access_key: 'INTEGRATION_SECRET' };

    await aClient(url, { type: 'sigv4', service: 'sns', region: 'eu-west-1', ...keys }).send(
      '/a?z=1&b=x y',
      POST,
    );

    const { headers, body } = seen[0]!;
    const hash = (value: string) => createHash('sha256').update(value).digest('hex');
    const hmac = (key: string | Buffer, value: string) => createHmac('sha256', key).update(value).digest();
    const names = /SignedHeaders=([^,]+)/.exec(headers.authorization!)![1]!;
    const lines = names.split(';').map((name) => `${name}:${headers[name]}`);
    const canonical = ['POST', '/a', 'b=x%20y&z=1', ...lines, '', names, hash(body)].join('\n');
    const scope = '20300101/eu-west-1/sns/aws4_request';
    const key = scope.split('/').reduce<string | Buffer>(hmac, `AWS4${SECRET}`);
    const signature = hmac(key, ['AWS4-HMAC-SHA256', '20300101T000000Z', scope, hash(canonical)].join('\n'));
    expect(headers.authorization).toBe(
      `AWS4-HMAC-SHA256 Credential=AKIDEXAMPLE/${scope}, SignedHeaders=${names}, Signature=${signature.toString('hex')}`,
    );
  });
});

describe('retries', () => {
  it('wait as long as Retry-After says, in seconds or as a date, and pause for a long wait', async () => {
    const after = ['2', new Date(START_MS + 5_000).toUTCString(), '120'];
    const { url, seen } = await aServer((_, count) => [429, { 'retry-after': after[count - 1]! }]);
    const { send, waits } = aClient(url);

    await expect(send('/', POST)).rejects.toMatchObject({ name: 'Pause', untilMs: START_MS + 125_000 });

    expect(waits).toEqual([2_000, 3_000]);
    expect(seen.map(({ body }) => body)).toEqual([POST.body, POST.body, POST.body]);
  });

  it.each<[string, RequestInit, Reply, number]>([
    ['a read that failed', {}, [503], 2],
    ['a read that a proxy gave up on', {}, [524], 2],
    ['a read that was cut', {}, 'cut', 2],
    ['a write that failed', POST, [502], 1],
    ['a write that was cut', POST, 'cut', 1],
    ['a write with an idempotency key', { ...POST, headers: { 'idempotency-key': 'k' } }, 'cut', 2],
    ['a refusal', {}, [400], 1],
  ])('send %s again only if that is safe and may help', async (_, init, first, times) => {
    const { url, seen } = await aServer((_, count) => (count === 1 ? first : [200]));

    await aClient(url)
      .send('/', init)
      .catch(() => undefined);

    expect(seen).toHaveLength(times);
  });

  it('stop at the breaker, which spares other integrations', async () => {
    const { url, seen } = await aServer(() => [500]);
    const { send } = aClient(url);

    expect((await send()).status).toBe(500);
    await expect(send()).rejects.toThrow(/HTTP 500\. After 5 failures/);
    await expect(send()).rejects.toMatchObject({ retryable: true });
    expect(seen).toHaveLength(5);
    expect((await aClient(url).send('/', POST)).status).toBe(500);
  });
});

describe('the address guard', () => {
  it('refuses a loopback server that is not allowed, by its address, its name or a redirect', async () => {
    const closed = await aServer();
    const secure = closed.url.replace('http', 'https');
    const open = await aServer(() => [302, { location: closed.url }]);

    await expect(aClient(secure, BEARER, []).send()).rejects.toThrow(/MUSTER_ALLOW_HOSTS can allow it/);
    await expect(aClient(secure.replace('127.0.0.1', 'localhost'), BEARER, []).send()).rejects.toThrow(
      /loopback/,
    );
    await expect(aClient(closed.url.replace('127.0.0.1', 'localhost'), BEARER, []).send()).rejects.toThrow(
      /plain HTTP/,
    );
    await expect(aClient(open.url, BEARER, [new URL(open.url).host]).send()).rejects.toThrow(/loopback/);
    expect(closed.seen).toEqual([]);
  });
});
