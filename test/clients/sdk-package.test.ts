/** The SDK as a whole: what it covers, where it runs, what it weighs, and its examples. */
import { readdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { runInNewContext } from 'node:vm';
import { describe, expect, it } from 'vitest';
import { bundleSdk, SDK_LIMIT_BYTES } from '../../bench/sdk-bundle.js';
import { MusterClient } from '../../clients/sdk/index.js';
import { verifyPackage } from '../../shared/packages/verify.js';
import {
  APPROVE,
  call,
  lastMessage,
  planned,
  startMuster,
  step,
  turnOf,
  write,
  type Script,
} from '../support/muster.js';
import { aUser } from './user.js';

async function operations() {
  const { paths } = await (await startMuster(() => '')).get('/openapi.json');
  return Object.entries<object>(paths).flatMap(([path, methods]) =>
    Object.entries<any>(methods)
      .filter(([, { security }]) => security?.length !== 0)
      .map(([method, { operationId, parameters = [] }]) => ({
        name: operationId as string,
        line: `${method.toUpperCase()} /stage${path.replace(/[{}]/g, '')}`,
        ids: [...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => name),
        isPaged: parameters.some(({ name }: any) => name === 'cursor'),
      })),
  );
}

const answering = (answer: (url: URL, method?: string) => object): any =>
  new MusterClient({
    url: 'http://127.0.0.1:9/stage/',
    apiKey: 'key',
    fetch: async (url, { method }) => Response.json(answer(new URL(url), method)),
  });

describe('the SDK', () => {
  it('has a method for every operation that needs a key, which calls that operation', async () => {
    let sent = '';
    const client = answering(
      ({ pathname }, method) => ((sent = `${method} ${pathname}`), { next_cursor: null }),
    );

    expect.hasAssertions();
    for (const { name, line, ids } of await operations()) {
      expect(client[name], `${name} needs a method in clients/sdk`).toBeTypeOf('function');
      await client[name](...ids);
      expect(sent, name).toBe(line);
    }
  });

  it('has an iterator for every list that takes a cursor, which follows it', async () => {
    const client = answering(({ searchParams }) =>
      [...searchParams.values()].includes('7')
        ? { items: [2], next_cursor: null }
        : { items: [1], next_cursor: '7' },
    );

    expect.hasAssertions();
    for (const { name, ids } of (await operations()).filter(({ isPaged }) => isPaged)) {
      // A report is one answer, so its method gathers the pages.
      if (name === 'getSpend') {
        expect((await client.getSpend()).items).toEqual([1, 2]);
        continue;
      }
      const iterate = name.replace(/^list/, 'iterate');
      expect(client[iterate], iterate).toBeTypeOf('function');
      const items = [];
      for await (const item of client[iterate](...ids)) items.push(item);
      expect(items, iterate).toEqual([1, 2]);
    }
  });

  it('is small, needs no package, and does a whole task with only what a browser has', async () => {
    const { code, inputs } = await bundleSdk();
    const { url, key } = await startMuster(({ agent }) => (agent === 'reviewer' ? APPROVE : 'Text.'));
    const browser = { fetch, crypto, URL, TextDecoder, AbortController, setTimeout, clearTimeout };

    const client: MusterClient = new (runInNewContext(`${code}; sdk.MusterClient`, browser))({
      url,
      apiKey: key,
    });
    const { id } = await client.createTask(planned([step('a')], { parameters: { package: true } }) as never);
    await client.waitForTask(id);

    expect(await verifyPackage(Buffer.from(await client.downloadPackage(id)))).toMatchObject({ ok: true });
    expect(inputs.filter((path) => !path.startsWith('clients/sdk/')).sort()).toEqual([
      'shared/concurrency.ts',
      'shared/domain/task-status.ts',
    ]);
    expect(Buffer.byteLength(code)).toBeLessThan(SDK_LIMIT_BYTES);
  });
});

const model: Script = (request) => {
  const isFirst = turnOf(request) === 0;
  if (request.agent === 'reviewer') return APPROVE;
  if (request.agent === 'code')
    return isFirst ? write({ 'double.mjs': 'export default (n) => 2 * n;\n' }) : 'Done.';
  if (request.subtask === 'name')
    return isFirst ? call('escalate', { question: 'Which tone?' }) : lastMessage(request);
  return `The word from ${request.subtask}.`;
};

const EXAMPLES: Record<string, RegExp> = {
  'answer.ts': /Asked: Which tone\?\n.*Plain/s,
  'compare.ts': /Finished: choose\nThe word from choose\.\n$/,
  'download.ts': /Saved double\.zip, with the assurance user_checks/,
  'resume.ts': /^1 task\.created\n2 .*\nResuming after 2\n3 [^]*task\.completed\n$/,
  'steer.ts': /After one step: risks\n[^]*The word from summary\./,
};

describe('the examples', () => {
  it('all run, through the built package', async () => {
    const { url, key } = await startMuster(model);
    const user = await aUser();
    const tsx = resolve('node_modules/tsx/dist/loader.mjs');

    expect(readdirSync('examples').filter((name) => name.endsWith('.ts'))).toEqual(Object.keys(EXAMPLES));
    for (const [name, output] of Object.entries(EXAMPLES)) {
      const args = ['--import', tsx, resolve('examples', name)];
      const run = await user.launch(process.execPath, args, { MUSTER_URL: url, MUSTER_API_KEY: key }).ended;
      expect(run, name).toEqual({ code: 0, stdout: expect.stringMatching(output), stderr: '' });
    }
    expect(await verifyPackage(user.read('double.zip'))).toMatchObject({ ok: true });
  });
});
