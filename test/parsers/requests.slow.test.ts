/** What `npm run fuzz:api` must leave out or cannot build: addresses, JSON-RPC, cursors and archives. */
import { join } from 'node:path';
import { writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { unzipSync, zipSync } from 'fflate';
import { expect, it } from 'vitest';
import { listArchive } from '../../clients/cli/project/archive.js';
import { hasCode } from '../../shared/errors.js';
import { verifyPackage } from '../../shared/packages/verify.js';
import { NOWHERE } from '../limits/edges.js';
import { APPROVE, download, planned, startMuster, step } from '../support/muster.js';
import { damaged, RUNS, textLike } from './fuzzing.js';

const anything = fc.oneof(textLike(), fc.jsonValue({ maxDepth: 2 }));

/** Each field is usually what `sample` has, and sometimes missing or anything at all. */
function like(sample: Record<string, unknown>): fc.Arbitrary<Record<string, unknown>> {
  const near = (value: unknown) =>
    fc.oneof({ weight: 5, arbitrary: fc.constant(value) }, anything, fc.constant(undefined));
  return fc.record(Object.fromEntries(Object.entries(sample).map(([name, value]) => [name, near(value)])));
}

/** No address that could be reached names any host but a closed port of this machine. */
const address = fc.oneof(
  { weight: 3, arbitrary: textLike('?a=b#c').map((rest) => NOWHERE + rest) },
  fc.constantFrom(NOWHERE, '', 'http://', 'http://[', 'ftp://127.0.0.1:1/', 'http://a:b@127.0.0.1:1/', 7),
);

const start = () =>
  startMuster(({ agent }) => (agent === 'reviewer' ? APPROVE : 'ok'), {
    MUSTER_ALLOW_HOSTS: new URL(NOWHERE).host,
  });

/** `send` gives each answer's status. Some must be accepted, or only the first check would have been tried. */
async function neverFails<Value>(
  values: fc.Arbitrary<Value>,
  send: (value: Value) => Promise<number>,
): Promise<void> {
  const statuses: number[] = [];
  await fc.assert(
    fc.asyncProperty(values, async (value) => {
      statuses.push(await send(value));
      expect(statuses.at(-1)).toBeLessThan(500);
    }),
    { ...RUNS, numRuns: 4 * RUNS.numRuns },
  );
  expect(Math.min(...statuses)).toBeLessThan(300);
}

it('makes or refuses any webhook', async () => {
  const muster = await start();

  await neverFails(
    fc.tuple(like({ events: ['task.*'], description: 'a' }), address),
    async ([fields, url]) => {
      const { status, body } = await muster.request('POST', '/webhooks', { ...fields, url });
      if (status < 300) await muster.delete(`/webhooks/${body.id}`);
      return status;
    },
  );
});

it('stores or refuses any integration', async () => {
  const muster = await start();
  const fields = fc
    .tuple(like({ type: 'bearer', token: 'INTEGRATION_A' }), like({ repository: 'a/b' }))
    .chain(([auth, settings]) => like({ kind: 'github', auth, settings, secrets: {} }));

  await neverFails(
    fc.tuple(fields, address),
    async ([body, url]) => (await muster.request('PUT', '/integrations/a', { ...body, url })).status,
  );
});

it('answers any message to /mcp, and any call of its tools', async () => {
  const muster = await start();
  const { id } = await muster.run(planned([step('a')]));
  const send = async (message: object) => {
    const headers = { authorization: `Bearer ${muster.key}` };
    const response = await fetch(`${muster.url}/mcp`, {
      method: 'POST',
      headers,
      body: JSON.stringify(message),
    });
    return { status: response.status, text: await response.text() };
  };
  const { text } = await send({ jsonrpc: '2.0', id: 1, method: 'tools/list' });
  const { tools } = JSON.parse(/^data: (.*)/m.exec(text)?.[1] ?? text).result;
  const known: Record<string, string> = { task_id: id, subtask_id: 'a', goal: 'A goal' };
  const calls = tools.map(({ name, inputSchema }: any) =>
    like(
      Object.fromEntries(Object.keys(inputSchema.properties ?? {}).map((field) => [field, known[field]])),
    ).map((args) => ({ name, arguments: args })),
  );
  const messages = fc
    .oneof(...calls)
    .chain((params) => like({ jsonrpc: '2.0', id: 1, method: 'tools/call', params }));

  await neverFails(messages, async (message) => (await send(message)).status);
});

it.each(['/tasks?', '/activity?', '/activity?task_id=TASK&', '/audit?', '/agents?'])(
  'reads or refuses any cursor of %s',
  async (list) => {
    const muster = await start();
    await muster.run(planned([step('a')]));
    const { id } = await muster.run(planned([step('a')]));
    const path = `${list.replace('TASK', id)}limit=1`;
    const place = Buffer.from((await muster.get(path)).next_cursor, 'base64url').toString();
    const places = fc.oneof(damaged({ read: String, samples: [place] }), fc.constant(place));

    await neverFails(
      places,
      async (text) =>
        (await muster.request('GET', `${path}&cursor=${Buffer.from(text).toString('base64url')}`)).status,
    );
  },
);

it('gives a verdict on any damaged package, and unpacks or refuses it as a project', async () => {
  const muster = await start();
  const { zip } = await download(await muster.run(planned([step('a')], { parameters: { package: true } })));
  // Stored, so that damage reaches the manifest's JSON as well as the headers.
  const stored = zipSync(unzipSync(zip), { level: 0 });
  const output = Buffer.from(stored).indexOf('output.mdok') + 'output.md'.length;
  expect((await verifyPackage(stored)).ok).toBe(true);
  expect((await verifyPackage(stored.with(output, 0))).ok).toBe(false);
  const file = join(muster.dataDir, 'damaged.zip');

  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(zip, stored),
      fc.noBias(fc.nat()),
      fc.nat(255),
      fc.boolean(),
      async (whole, at, byte, isCut) => {
        const bytes = isCut ? whole.slice(0, at % whole.length) : whole.with(at % whole.length, byte);
        const { ok } = await verifyPackage(bytes);
        if (isCut) expect(ok).toBe(false);
        writeFileSync(file, bytes);
        await listArchive(file).catch((error: unknown) => expect(hasCode(error, 'invalid_input')).toBe(true));
      },
    ),
    { ...RUNS, numRuns: 4 * RUNS.numRuns },
  );
});
