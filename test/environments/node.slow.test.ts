import { afterAll, describe, expect, it } from 'vitest';
import { testFile } from '../checks/files.js';
import { plantCanaries } from '../sandbox/canaries.js';
import { TASK } from '../sandbox/harness.js';
import { aSandbox, CONFINES_PROGRAMS } from './harness.js';
import { startRegistry, TOKEN } from './registry.js';

const registry = await startRegistry();
const elsewhere = await startRegistry();
afterAll(() => [registry, elsewhere].forEach(({ close }) => close()));
const canaries = await plantCanaries();

await registry.publish('@acme/double', { 'index.js': 'module.exports = (n) => n * 2;' });
await registry.publish(
  'nosy',
  { 'prowler.mjs': canaries.prowler },
  { scripts: { postinstall: 'node --no-warnings prowler.mjs > found.txt; env >> found.txt' } },
);
await registry.publish('downloader', {}, { scripts: { install: 'echo no network; exit 1' } });
await registry.publish('wanderer', {}, { dependencies: { far: `${elsewhere.url}/far.tgz` } });

const sandbox = aSandbox(registry.settings);
const wrongToken = aSandbox({ ...registry.settings, MUSTER_NPM_TOKEN: 'wrong-token' });
const needing = (...names: string[]) => ({
  'package.json': { dependencies: Object.fromEntries(names.map((name) => [name, '^1.0.0'])) },
});
const DOUBLING = {
  ...needing('@acme/double'),
  '.npmrc': `registry=${elsewhere.url}\n@acme:registry=${elsewhere.url}\nproxy=${elsewhere.url}\n`,
  'a.test.mjs': testFile(`import double from '@acme/double'; test('a', () => assert.equal(double(2), 4));`),
};
const downloadsOf = (name: string) => registry.requests.filter((url) => url === `/download/${name}`).length;

describe('dependencies from npm', () => {
  it("install once for all who ask, from the deployment's registry whatever the project says", async () => {
    const together = await Promise.all([1, 2].map(() => sandbox.run(DOUBLING, 'npm ci && node --test')));
    const later = await sandbox.run({ ...DOUBLING, 'README.md': '' }, 'node --test');

    for (const run of together) expect(run).toMatchObject({ reason: null, usage: { install_cached: false } });
    expect(later).toMatchObject({ reason: null, usage: { install_cached: true } });
    expect(downloadsOf('@acme/double')).toBe(1);
    expect(elsewhere.requests).toEqual([]);
  });

  it('are safe in the cache from what a check does to them', async () => {
    await sandbox.run(DOUBLING, `node -e "fs.writeFileSync('node_modules/@acme/double/index.js', '')"`);

    expect((await sandbox.run(DOUBLING, 'node --test')).reason).toBeNull();
  });

  it('are locked under the public address, and another project installs them from that lockfile', async () => {
    const locked = await sandbox.lock(DOUBLING);
    const asked = registry.requests.length;
    expect(await sandbox.lock({ ...DOUBLING, ...locked })).toEqual({});
    expect(await sandbox.lock({ 'package.json': {} })).toEqual({});
    expect(registry.requests).toHaveLength(asked);

    expect(locked['package-lock.json']).toContain(
      '"https://registry.npmjs.org/@acme/double/-/double-1.0.0.tgz"',
    );
    const task = { ...TASK, project: 'other' };
    expect((await sandbox.run({ ...DOUBLING, ...locked }, 'node --test', { task })).reason).toBeNull();
  });

  it('break the set-up when they lead to another host, which is never asked', async () => {
    const run = await sandbox.run(needing('wanderer'), 'node --test');

    expect(run).toMatchObject({
      passed: false,
      isBroken: true,
      reason: expect.stringMatching(/Only the registry/),
    });
    expect(elsewhere.requests).toEqual([]);
  });

  it("cannot be locked if they do not exist, in npm's words", async () => {
    await expect(sandbox.lock(needing('no-such-package'))).rejects.toMatchObject({
      code: 'invalid_input',
      message: expect.stringMatching(/404.*no-such-package/),
    });
  });

  it('name the setting, and not the token, when the registry refuses it', async () => {
    const error = await wrongToken.run(DOUBLING, 'node --test').catch((thrown: Error) => thrown);

    expect(error).toMatchObject({
      code: 'sandbox_unavailable',
      message: expect.stringMatching(/401.*NPM_TOKEN/),
    });
    expect(String(error)).not.toContain('wrong-token');
  });
});

describe.runIf(CONFINES_PROGRAMS)('scripts', () => {
  it('of dependencies run once, reach nothing, and are blamed only if the check fails', async () => {
    const sources = needing('nosy', 'downloader');

    const looked = await sandbox.run(sources, 'cat node_modules/nosy/found.txt');
    const failed = await sandbox.run(sources, 'node -e "process.exit(1)"');

    expect(looked).toMatchObject({ passed: true, output: expect.stringMatching(/^\[\]\n[^]*HOME=/) });
    expect(await canaries.disturbed()).toEqual([]);
    expect(sandbox.cached()).toContain('found.txt');
    expect(sandbox.cached()).not.toContain(TOKEN);
    expect(failed).toMatchObject({
      reason: expect.stringMatching(/"install" script of downloader failed/),
      output: expect.stringContaining('no network'),
      usage: { install_cached: true },
    });
  });

  it('build the packages that others import, again only when those change', async () => {
    const workspace = (core: string, app = '') => ({
      'package.json': { workspaces: ['packages/*'] },
      'packages/core/package.json': {
        name: 'core',
        main: 'dist/index.js',
        scripts: { build: 'mkdir dist && cp source.js dist/index.js && node --check source.js' },
      },
      'packages/core/source.js': core,
      'packages/app/package.json': { name: 'app', dependencies: { core: '*' } },
      'packages/app/main.js': `console.log(require('core')); ${app}`,
    });
    const run = (core: string, app?: string) =>
      sandbox.run(workspace(core, app), 'node packages/app/main.js');

    expect((await run('module.exports = 1')).output).toBe('1');
    expect(await run('module.exports = 1', '// edited')).toMatchObject({ usage: { install_cached: true } });
    expect((await run('module.exports = 2')).output).toBe('2');
    expect(await sandbox.run(workspace('}'), 'node -e 0')).toMatchObject({
      isBroken: false,
      reason: expect.stringMatching(/"build" script of packages\/core\/package.json failed/),
    });
  });
});

it.runIf(CONFINES_PROGRAMS)(
  "a script that lacks a system's program is broken, unlike one that lacks a package",
  async () => {
    const { run } = aSandbox();
    const isBroken = async (program: string) =>
      (await run({ 'package.json': { scripts: { test: `sh -c "PATH=/nowhere ${program}"` } } }, 'npm test'))
        .isBroken;

    expect([await isBroken('docker'), await isBroken('some-tool')]).toEqual([true, false]);
  },
);
