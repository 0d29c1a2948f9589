import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { PASSING, testFile, withScript } from '../checks/files.js';
import { aSandbox, CONFINES_PROGRAMS } from './harness.js';

const { run } = aSandbox({ MUSTER_SANDBOX_MAX_MEMORY_MB: '2000' });
const node = (code: string): string => `node -e "${code}"`;
const ONE_FAILS = { 'a.test.mjs': testFile(`test('good', () => {}); test('bad', () => assert.fail());`) };
const waived = ['a.test.mjs > bad'];

describe('a waived test', () => {
  it('stops no later step, and excuses no other failure', async () => {
    const goesOn = await run(ONE_FAILS, 'node --test && echo went on', { waived });
    const failsLater = await run(ONE_FAILS, `node --test && ${node('process.exit(3)')}`, { waived });

    expect(goesOn).toMatchObject({
      reason: null,
      output: expect.stringMatching(/went on$/),
      tests: { failed: 1 },
    });
    expect(failsLater).toMatchObject({ passed: false, exit_code: 3 });
  });

  it.runIf(CONFINES_PROGRAMS)('is excused behind a real shell too', async () => {
    expect((await run(ONE_FAILS, 'set -e; node --test', { waived })).reason).toBeNull();
  });
});

describe('a test file that does not load', () => {
  const sources = { ...PASSING, 'old.test.mjs': testFile(`import './gone.mjs'; test('a', () => {});`) };
  const id = 'old.test.mjs > (loading the file)';

  it.each(['node --test', ...(CONFINES_PROGRAMS ? ['set -e; node --test'] : [])])(
    'can be waived under "%s", but excuses no other file',
    async (script) => {
      const another = { ...sources, 'add.mjs': '(' };

      expect(await run(sources, script)).toMatchObject({ passed: false, outcomes: { [id]: 'failed' } });
      expect(await run(sources, script, { waived: [id] })).toMatchObject({
        reason: null,
        tests: { passed: 2 },
      });
      expect((await run(another, script, { waived: [id] })).reason).toMatch(/^add\.test\.mjs exited/);
    },
  );
});

describe('a missing system library', () => {
  const addon = `throw new Error('libvips.so.42: cannot open shared object file: No such file or directory');`;

  it('breaks the set-up, unless some tests pass without it', async () => {
    const needsIt = { 'image.test.mjs': testFile(addon) };
    const reason = expect.stringContaining('The system library libvips.so.42 is missing');

    expect(await run(needsIt, 'node --test')).toMatchObject({ isBroken: true, reason });
    expect(await run({ ...needsIt, ...PASSING }, 'node --test')).toMatchObject({ isBroken: false, reason });
  });
});

describe('an environment', () => {
  it('runs its setup command first, and is broken if that fails', async () => {
    const setup = (code: string) => ({ environment: { setup: ['node', '-e', code] } });
    const reads = node(`fs.readFileSync('made')`);

    expect(await run({}, reads, setup(`fs.writeFileSync('made', '')`))).toMatchObject({ passed: true });
    expect(await run({}, reads, setup('process.exit(2)'))).toMatchObject({
      isBroken: true,
      reason: expect.stringMatching(/setup command exited with code 2/),
    });
  });

  it('sets limits within the maxima, and records what was used', async () => {
    const memory = (memory_mb: number) => ({ environment: { limits: { memory_mb } } });
    const hog = node('a = Buffer.alloc(2e8, 1); setTimeout(() => {}, 1000)');

    const { usage } = await run({}, hog);
    expect(usage!.peak_memory_mb).toBeGreaterThan(190);
    expect(usage!.cpu_ms).toBeGreaterThan(0);
    expect((await run({}, hog, memory(128))).reason).toMatch(/128 MB.*raise environment\.limits\.memory_mb/);
    await expect(run({}, hog, memory(2001))).rejects.toThrow(/allows 2000.*MUSTER_SANDBOX_MAX_MEMORY_MB/);
  });
});

describe.runIf(CONFINES_PROGRAMS)('with any program', () => {
  it('a check is held to its number of processes', async () => {
    const crowd = 'for i in 1 2 3 4 5 6 7 8 9; do sleep 9 & done; wait';

    expect((await run({}, crowd, { environment: { limits: { processes: 8 } } })).reason).toMatch(
      /than 8 processes/,
    );
  });

  it.each([
    ['no-such-tool test', {}, true],
    ['./not-written-yet.sh', {}, false],
    ['npm test', {}, false],
    ['npm test', withScript('undeclared-tool'), false],
    ['vitest run', {}, false],
  ])('"%s" on %j is broken: %s', async (script, sources, isBroken) => {
    expect(await run(sources, script)).toMatchObject({ passed: false, isBroken });
  });

  it('a check may write committed output again, and caches, but not other output', async () => {
    const sources = { ...PASSING, 'a.txt': 'a', 'dist/a.txt': 'a', '.coverage': '' };
    const build = 'rm -r dist; mkdir dist; cp a.txt dist; echo 1 > .coverage; node --test';

    expect((await run(sources, build)).reason).toBeNull();
    expect((await run({ ...sources, 'a.txt': 'b' }, build)).reason).toMatch(/dist\/a\.txt.*out of date/);
  });

  it('a command hands on what it changed, without caches, links or what is ignored', async () => {
    const sources = { edited: '', gone: '', same: '', '.gitignore': '*.log' };
    const script = `echo 1 > edited; rm gone; touch same new a.log .coverage; chmod +x new
      mkdir node_modules; touch node_modules/a; ln -s /etc/hosts link`;

    const { passed, produced } = await run(sources, script, { isCommand: true });

    expect(passed).toBe(true);
    expect(produced).toEqual([
      { path: 'edited', bytes: Buffer.from('1\n'), executable: false },
      { path: 'gone', bytes: null, executable: false },
      { path: 'new', bytes: Buffer.from(''), executable: true },
    ]);
  });

  it('a command that writes too much hands on nothing', async () => {
    const flood = await run({}, 'head -c 22000000 /dev/zero > big', { isCommand: true });

    expect(flood).toMatchObject({ produced: [], reason: expect.stringMatching(/20 MB.*big.*\.gitignore/) });
  });
});

describe('an image', () => {
  const environment = { image: 'golang:1.24' };

  /** Both engines are fakes, which only note how they were called. */
  function fakeEngines(script: string): () => string[] {
    const folder = mkdtempSync(join(tmpdir(), 'muster-engine-'));
    for (const name of ['docker', 'podman'])
      writeFileSync(join(folder, name), `#!/bin/sh\necho "$*" >> ${folder}/calls\n${script}`, {
        mode: 0o755,
      });
    vi.stubEnv('PATH', folder);
    onTestFinished(() => {
      vi.unstubAllEnvs();
      rmSync(folder, { recursive: true });
    });
    return () => readFileSync(join(folder, 'calls'), 'utf8').trim().split('\n');
  }

  it('runs with no network and under the limits, and its container is removed', async () => {
    const calls = fakeEngines('');

    expect(await run({}, 'go test', { environment })).toMatchObject({ passed: true, isolation: 'docker' });

    const [, started, removed] = calls();
    expect(started).toMatch(
      /^run .*--pull=never.*--network=none.*--memory=1024m.* golang:1.24 env .* sh -c go test$/,
    );
    expect(removed).toBe(`rm --force ${/--name=(\S+)/.exec(started!)![1]}`);
  });

  it('is a broken set-up where the engine cannot start it', async () => {
    fakeEngines('[ "$1" != run ] || exit 125');

    expect(await run({}, 'go test', { environment })).toMatchObject({
      isBroken: true,
      reason: expect.stringContaining('docker could not start'),
    });
  });

  it('is refused, with the remedy, where no engine has it', async () => {
    fakeEngines('echo "No such image" >&2; exit 1');

    await expect(run({}, 'go test', { environment })).rejects.toMatchObject({
      code: 'sandbox_unavailable',
      message: expect.stringMatching(/docker: No such image.*pull the image/),
    });
  });
});
