import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, beforeEach, expect, it } from 'vitest';
import { DiskCache } from '../../shared/environments/disk-cache.js';
import { registriesOf } from '../../shared/environments/registries.js';
import { installSettingsSchema } from '../../shared/environments/settings.js';
import { SharedWork } from '../../shared/environments/shared-work.js';
import { TreeWriter } from '../../shared/sandbox/tree.js';

let folder: string;
beforeEach(() => void (folder = mkdtempSync(join(tmpdir(), 'muster-cache-'))));
afterEach(() => rmSync(folder, { recursive: true }));

it('makes room by dropping the layer that was used longest ago', async () => {
  const cache = new DiskCache(folder, 1);
  const save = (key: string) => cache.save(key, Readable.from([Buffer.alloc(400_000)])).then(() => sleep(20));

  await save('a');
  await save('b');
  await cache.has('a');
  await save('c');

  expect(await Promise.all(['a', 'b', 'c'].map((key) => cache.has(key)))).toEqual([true, false, true]);
});

it('neither counts nor drops a layer that is being saved, but drops one that a crash left', async () => {
  writeFileSync(join(folder, 'under-way.partial'), Buffer.alloc(2 ** 20));
  writeFileSync(join(folder, 'abandoned.partial'), '');
  utimesSync(join(folder, 'abandoned.partial'), 0, 0);

  await new DiskCache(folder, 1).save('a', Readable.from(['layer']));

  expect(readdirSync(folder).sort()).toEqual(['a.tar', 'under-way.partial']);
});

it('writes through no link that an earlier layer left', () => {
  for (const name of ['root', 'outside']) mkdirSync(join(folder, name));
  symlinkSync('../outside', join(folder, 'root/a'));
  symlinkSync('../outside/b', join(folder, 'root/b'));

  const tree = new TreeWriter(join(folder, 'root'));
  for (const path of ['a/file', 'b']) tree.file(path, '');

  expect(['outside/file', 'outside/b'].filter((path) => existsSync(join(folder, path)))).toEqual([]);
});

it('goes on with shared work until the last who waits for it leaves', async () => {
  const shared = new SharedWork();
  const started: AbortSignal[] = [];
  const work = (signal: AbortSignal) => (started.push(signal), sleep(60_000, undefined, { signal }));
  const callers = [new AbortController(), new AbortController()];
  const waits = callers.map(({ signal }) => shared.join('a', signal, work));

  for (const [index, caller] of callers.entries()) {
    expect(started.map(({ aborted }) => aborted)).toEqual([false]);
    caller.abort(new Error('cancelled'));
    await expect(waits[index]).rejects.toThrow('cancelled');
  }
  expect(started[0]!.aborted).toBe(true);
});

it("takes the machine's registries, and gives each only its own token", () => {
  writeFileSync(
    join(folder, '.npmrc'),
    '@acme:registry=https://acme.example/npm\n//acme.example/:_authToken=${T}',
  );
  const env = { HOME: folder, T: 'secret', PIP_INDEX_URL: 'https://me:pw@acme.example/simple' };

  const { npm, npmScopes, pypi } = registriesOf(installSettingsSchema.parse({}), env);

  expect(npm).toEqual({ url: 'https://registry.npmjs.org/', authorization: undefined });
  expect(npmScopes.get('@acme')).toEqual({
    url: 'https://acme.example/npm/',
    authorization: 'Bearer secret',
  });
  expect(pypi).toEqual({ url: 'https://acme.example/simple/', authorization: `Basic ${btoa('me:pw')}` });
});

const pypiAt = (PIP_INDEX_URL: string) =>
  registriesOf(installSettingsSchema.parse({}), { HOME: folder, PIP_INDEX_URL }).pypi;

it('takes a percent sign in a password as it stands, unless it begins an escape', () => {
  expect(pypiAt('https://me:100%a%40b@acme.example').authorization).toBe(`Basic ${btoa('me:100%a@b')}`);
});

it("says where to look if a registry's address is no URL, and does not quote it", () => {
  expect(() => pypiAt('secret@acme.example')).toThrow(/^(?!.*secret).*pip\.conf/);
});
