import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { LIMITS } from '../../shared/domain/limits.js';
import type { Api } from '../support/api.js';
import { planned, step } from '../support/muster.js';
import { startCappedServer } from './capped-server.js';
import { EDGES, SIZES } from './edges.js';

const PEAK_MB = 600;
const LISTS = ['tasks', 'agents', 'templates', 'workflows', 'schedules', 'webhooks', 'context', 'lessons'];

let server: Awaited<ReturnType<typeof startCappedServer>>;
beforeAll(async () => void (server = await startCappedServer()));
afterAll(() => server.stop());
afterEach(() => {
  expect(server.takeLog()).toBe('');
  expect(server.peakMb()).toBeLessThan(PEAK_MB);
});

const contentsOf = (api: Api) => Promise.all(LISTS.map((list) => api.get(`/${list}?limit=1000`)));

describe('a request', () => {
  it.each(Object.entries(SIZES))('is taken at the limit: %s', async (_, [limit, requestOf]) => {
    const { api } = await server.emptyProject();
    const call = await requestOf(limit, api);

    const { result, seconds } = await server.timed(() => api.request(...call));

    expect(result.status, result.body.detail).toBeLessThan(300);
    expect(seconds).toBeLessThan(6);
  });

  it.each(Object.entries(EDGES))(
    'is refused past it, quickly and cleanly: %s',
    async (_, [limit, requestOf]) => {
      const { api } = await server.emptyProject();
      const call = await requestOf(limit + 1, api);
      const before = await contentsOf(api);

      const { result, seconds } = await server.timed(() => api.request(...call));

      expect([400, 409, 413]).toContain(result.status);
      expect(result.body.detail).toContain(String(limit));
      expect(result.body.detail.length).toBeLessThan(1_500);
      expect(seconds).toBeLessThan(2);
      expect(await contentsOf(api)).toEqual(before);
    },
  );
});

describe('a source', () => {
  async function start(sizes: readonly number[]) {
    const { api, client } = await server.emptyProject();
    const { indexes } = await client.uploadSource(
      sizes.map((bytes, index) => ({
        path: `d${index % 100}/${index}`,
        bytes,
        read: () => Buffer.alloc(bytes, index),
      })),
    );
    const request = planned([step('a')], { paused: true, source: { indexes } });
    return { api, ...(await server.timed(() => api.request('POST', '/tasks', request))) };
  }

  const largest = Array<number>(4).fill(LIMITS.sourceFileBytes);
  const rest = LIMITS.sourceBytes - 4 * LIMITS.sourceFileBytes;

  it.each([
    ['files', LIMITS.sourceFiles, (extra: number) => Array<number>(LIMITS.sourceFiles + extra).fill(8)],
    ['bytes', LIMITS.sourceBytes, (extra: number) => [...largest, rest + extra]],
  ])(
    'is taken with the most %s, and refused with one more',
    { timeout: 180_000 },
    async (_, limit, sizesOf) => {
      const [at, past] = [await start(sizesOf(0)), await start(sizesOf(1))];

      expect(at.result.status, at.result.body.detail).toBe(202);
      expect(past.result).toMatchObject({
        status: 413,
        body: { detail: expect.stringContaining(String(limit)) },
      });
      expect(Math.max(at.seconds, past.seconds)).toBeLessThan(10);
      expect((await past.api.get('/tasks')).items).toEqual([]);
    },
  );
});

describe('a body that is within its size, but is made to be costly,', () => {
  const nested = (depth: number) => '['.repeat(depth) + ']'.repeat(depth);
  const laughs = Array.from({ length: 30 }, (_, i) => `a${i + 1}: &a${i + 1} [*a${i}, *a${i}]`).join('\n');
  const listOf = (item: string, length = LIMITS.requestValues - 10) =>
    `[${Array<string>(length).fill(item).join()}]`;

  it.each([
    ['JSON nested a million deep', 'POST', '/tasks', `{"workflow":"w","inputs":{"a":${nested(1e6)}}}`],
    ['deep options', 'POST', '/tasks', `{"goal":"a","publish":[{"to":"a","options":{"a":${nested(1e5)}}}]}`],
    ['deep settings', 'PUT', '/integrations/a', `{"kind":"github","settings":{"a":${nested(1e5)}}}`],
    ['millions of values', 'POST', '/tasks', `{"goal":"a","plan":{"subtasks":${listOf('{}', 6e6)}}}`],
    ['the most bad patterns', 'POST', '/tasks', `{"goal":"a","parameters":{"allow_edit":${listOf('1')}}}`],
    ['the most bad events', 'POST', '/webhooks', `{"url":"","events":${listOf('1')}}`],
    ['a long claim', 'POST', '/tasks', planned([step('a', [], { claims: ['{,'.repeat(20_000)] })])],
    ['YAML that is all errors', 'PUT', '/agents/a', `a: [1${']}'.repeat(130_000)}`],
    ['YAML nested deep', 'PUT', '/agents/a', `prompt: ${nested(100_000)}`],
    ['YAML whose aliases double', 'PUT', '/agents/a', `a0: &a0 [x]\n${laughs}`],
  ])('is refused within seconds: %s', async (_, method, path, body) => {
    const { api } = await server.emptyProject();

    const { result, seconds } = await server.timed(() => api.request(method, path, body));

    expect([400, 413], result.body.detail).toContain(result.status);
    expect(seconds).toBeLessThan(6);
  });
});
