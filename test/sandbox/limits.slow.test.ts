import { execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { ISOLATION_LEVELS } from '../../shared/sandbox/settings.js';
import { describeLevels, runnerWith } from './harness.js';

const PATIENCE = { timeout: 30_000, interval: 25 };
const evaluate = (code: string): string[] => ['node', '-e', code];

let temp: string;

beforeEach(() => {
  temp = mkdtempSync(join(tmpdir(), 'muster-limits-'));
  vi.stubEnv('TMPDIR', temp);
});

afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(temp, { recursive: true });
});

/** Code that never yields, and that can be found among the machine's processes. It gives up after a minute. */
function aSpinner() {
  const marker = randomUUID();
  const processes = () => execFileSync('ps', ['-axww', '-o', 'args=']).toString().split('\n');
  return {
    code: `/* ${marker} */ fs.writeFileSync("started", ""); Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 60000)`,
    started: () =>
      expect
        .poll(() => readdirSync(temp).some((name) => existsSync(join(temp, name, 'files/started'))), PATIENCE)
        .toBe(true),
    gone: () => expect.poll(() => processes().filter((line) => line.includes(marker)), PATIENCE).toEqual([]),
  };
}

describeLevels(ISOLATION_LEVELS, (run, level) => {
  const strict = runnerWith({
    MUSTER_SANDBOX: level,
    MUSTER_SANDBOX_MEMORY_MB: '128',
    MUSTER_SANDBOX_DISK_MB: '2',
  });

  it('stops a check that takes too long', async () => {
    const result = await run({}, evaluate('setInterval(() => {}, 1000)'), { timeoutSeconds: 1 });

    expect(result).toMatchObject({
      passed: false,
      exit_code: null,
      reason: expect.stringMatching(/within 1 s/),
    });
  });

  it.each([
    [
      'memory in Buffers',
      'globalThis.kept = Buffer.alloc(200e6, 1); setInterval(() => {}, 1000)',
      /128 MB of memory/,
    ],
    [
      'output',
      `const flood = () => process.stdout.write('x'.repeat(1e6), flood); flood()`,
      /printed more than 8 MB/,
    ],
    [
      'disk in many files',
      'for (let i = 0; i < 5; i++) fs.writeFileSync(`f${i}`, Buffer.alloc(1e6))',
      /2 MB to disk/,
    ],
    ['disk in one file', `for (;;) fs.appendFileSync('f', Buffer.alloc(1e6))`, /2 MB to disk/],
  ])('limits %s', async (_, code, reason) => {
    const result = await strict({}, evaluate(code));

    expect(result).toMatchObject({ passed: false, reason: expect.stringMatching(reason) });
    expect(result.output.length).toBeLessThan(7000);
    expect(readdirSync(temp)).toEqual([]);
  });

  it('leaves no process and no folder after an abort', async () => {
    const spinner = aSpinner();
    const abort = new AbortController();
    const running = run({}, evaluate(spinner.code), { signal: abort.signal });
    await spinner.started();

    abort.abort(new Error('cancelled'));

    await expect(running).rejects.toThrow('cancelled');
    await spinner.gone();
    expect(readdirSync(temp)).toEqual([]);
  });

  it('ends a daemon that a check left behind', async () => {
    const spinner = aSpinner();
    const daemon = `spawn(process.execPath, ['-e', ${JSON.stringify(spinner.code)}], { detached: true, stdio: 'inherit' })`;
    const sources = {
      'start.cjs': `require('child_process').${daemon}.unref(); while (!require('fs').existsSync('started'));`,
    };
    const optedIn = runnerWith({ MUSTER_SANDBOX: level, MUSTER_SANDBOX_ALLOW_UNCONFINED: '1' });

    expect(await optedIn(sources, ['sh', '-c', 'node start.cjs;'])).toMatchObject({ passed: true });
    await spinner.gone();
  });

  it('ends a check when Muster is killed', async () => {
    const spinner = aSpinner();
    const args = ['--import', 'tsx', join(import.meta.dirname, 'host.ts'), ...evaluate(spinner.code)];
    const host = spawn(process.execPath, args, {
      env: { ...process.env, MUSTER_SANDBOX: level },
      stdio: 'inherit',
    });
    onTestFinished(() => void host.kill('SIGKILL'));
    await spinner.started();

    host.kill('SIGKILL');

    await spinner.gone();
  });
});

describe('the runner', () => {
  it('removes old folders that a killed process left, and no others', async () => {
    for (const name of ['muster-check-old', 'muster-check-new', 'other']) mkdirSync(join(temp, name));
    for (const name of ['muster-check-old', 'other']) utimesSync(join(temp, name), 0, 0);

    await runnerWith({})({}, ['echo']);

    expect(readdirSync(temp)).toEqual(['muster-check-new', 'other']);
  });

  it.runIf(process.platform === 'linux')(
    'passes over a tool that is installed but does not work',
    async () => {
      writeFileSync(join(temp, 'bwrap'), '#!/bin/sh\nexit 1\n', { mode: 0o755 });
      vi.stubEnv('PATH', temp);

      expect(await runnerWith({})({}, evaluate('0'))).toMatchObject({
        passed: true,
        isolation: expect.stringMatching(/^node-permission/),
      });
    },
  );

  it('refuses a pinned level that does not work, instead of falling back', async () => {
    const foreign = process.platform === 'darwin' ? 'bubblewrap' : 'sandbox-exec';

    await expect(runnerWith({ MUSTER_SANDBOX: foreign })({})).rejects.toMatchObject({
      code: 'sandbox_unavailable',
      message: expect.stringMatching(/is not installed.*MUSTER_SANDBOX/),
    });
  });
});
