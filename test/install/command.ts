/** What an installed `muster` must do, however it was installed. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { strFromU8, unzipSync } from 'fflate';
import { expect, it, onTestFinished } from 'vitest';
import { startModelServer } from '../support/model-server.js';
import { APPROVE, turnOf, write } from '../support/muster.js';
import { folderOf, NEWCOMER, run, type Variables } from './outside.js';

export const KEY = 'a-key-for-this-test';

/** The Python file is there for the reviewer's linter, which is one of the few packages that are not bundled. */
const WORK = { 'double.mjs': 'export const double = (n) => 2 * n;\n', 'tool.py': 'print(1)\n' };
const TEST = `import assert from 'node:assert';
import test from 'node:test';
import { double } from './double.mjs';
test('doubles', () => assert.equal(double(2), 4));
`;

async function aModel() {
  const model = await startModelServer((request) => {
    if (request.agent === 'planner')
      return JSON.stringify({ subtasks: [{ id: 'work', agent: 'code', instructions: 'Do it.' }] });
    if (request.agent === 'reviewer') return APPROVE;
    return request.agent === 'code' && turnOf(request) === 0 ? write(WORK) : 'Done.';
  });
  onTestFinished(() => model.close());
  return { ...model, settings: { OPENAI_BASE_URL: model.url, MODEL_DEFAULT: 'scripted' } };
}

/** Gives the address of a server that ends with the test. */
export async function serve(muster: string, cwd: string, settings: Variables = {}): Promise<string> {
  const env = { ...NEWCOMER, ...(await aModel()).settings, MUSTER_API_KEY: KEY, ...settings };
  const server = spawn(muster, ['serve', '--port', '0', '--data', 'data'], {
    cwd,
    env,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exited = once(server, 'exit');
  onTestFinished(async () => void (server.kill() && (await exited)));
  for await (const line of createInterface(server.stdout)) {
    const [url] = /http:\/\/127\.0\.0\.1:\d+/.exec(line) ?? [];
    if (url) return url;
  }
  throw new Error('The server ended without saying where it listens.');
}

export function itRunsTheCommand(name: string, muster: string): void {
  it('takes a goal through the sandboxed gate, to a package that it verifies', async () => {
    const cwd = folderOf(`${name}-run`, { 'double.test.mjs': TEST });
    const model = await aModel();
    const flags = ['--file', 'double.test.mjs', '--check', 'node --test', '--out', 'double.zip'];

    await run(cwd, [muster, 'run', 'Write double()', ...flags], { ...NEWCOMER, ...model.settings });

    await run(cwd, [muster, 'verify', 'double.zip']);
    const files = unzipSync(readFileSync(join(cwd, 'double.zip')));
    expect(strFromU8(files['double.mjs']!)).toBe(WORK['double.mjs']);
    const manifest = strFromU8(files['.muster/manifest.json']!);
    expect(JSON.parse(manifest).assurance).toBe('user_checks');
    expect(manifest).toMatch(/"isolation": ?"(bubblewrap|sandbox-exec|node-permission)/);
    expect(manifest).toContain('ESLint and Ruff, on 2 files.');
  });

  it('runs the demo', async () => {
    const { stdout, stderr } = await run(folderOf(`${name}-demo`), [muster, 'demo']);

    expect(stdout + stderr).toContain('slugify');
  });

  it('serves the console, with every file that its page, scripts and styles name', async () => {
    const url = await serve(muster, folderOf(`${name}-serve`));

    const reached = new Set([`${url}/console`]);
    for (const address of reached) {
      const response = await fetch(address);
      expect(response.status, address).toBe(200);
      const isPage = response.headers.get('content-type')?.startsWith('text/html');
      expect(isPage, address).toBe(address === `${url}/console`);
      const named = /["'`(]((?:\/console\/|\.\/)[\w./-]+\.(?:js|css|woff2|svg))["'`)]/g;
      for (const [, path] of (await response.text()).matchAll(named))
        reached.add(new URL(path!, address).href);
    }

    const kinds = [...reached].map((address) => address.split('.').at(-1));
    expect(kinds).toEqual(expect.arrayContaining(['js', 'css', 'woff2']));
  });
}
