import { describe, expect, it } from 'vitest';
import { APPROVE, call, download, lastMessage, planned, step, turnOf, write } from '../support/muster.js';
import { startJourney } from './support/journey.js';
import { isRehearsal } from './support/rehearsed-host.js';

/** The author gives these replies, and is then done. */
const author =
  (...replies: object[]) =>
  (request: any) =>
    request.agent === 'reviewer' ? APPROVE : (replies[turnOf(request)] ?? 'Done.');

/** An install makes no event, and may take longer than `run` waits for one. */
async function carryOut(muster: Awaited<ReturnType<typeof startJourney>>, work: object) {
  const { id } = await muster.post('/tasks', planned([step('a', [], { agent: 'code' })], work));
  const status = async () => (await muster.get(`/tasks/${id}`)).status;
  await expect.poll(status, { timeout: 200_000, interval: 1000 }).not.toBe('running');
  return muster.settled(id);
}

// Locally, test/environments covers the same with a registry of its own.
describe.runIf(isRehearsal)('in Lambda', () => {
  it('a dependency that an agent adds is locked, installed from a private registry and built', async () => {
    const muster = await startJourney(
      author(
        write({
          'package.json': '{"scripts": {"test": "node --test"}, "dependencies": {"plus": "^1.0.0"}}',
          'sum.mjs': `export { default as sum } from 'plus';`,
        }),
        call('run_checks'),
      ),
    );
    const test = `import test from 'node:test'; import assert from 'node:assert'; import fs from 'node:fs';
      import { sum } from './sum.mjs';
      test('adds', () => assert.equal(sum(1, fs.readFileSync('large.txt').length), 50001));`;
    const files = [
      { path: 'package.json', content: '{"scripts": {"test": "node --test"}}' },
      { path: 'sum.test.mjs', content: test },
      // Large enough for the sandbox to fetch its blob by itself.
      { path: 'large.txt', content: 'x'.repeat(50_000) },
    ];
    const checks = [{ name: 'tests', command: ['npm', 'test'] }];

    const task = await carryOut(muster, { files, checks });

    expect(task.status).toBe('completed');
    const { manifest } = await download(task);
    expect(manifest.checks).toMatchObject([{ passed: true, tests: { passed: 1 } }]);
    expect(JSON.stringify(manifest.files)).toContain('package-lock.json');
  });

  it('the refactor agent learns of private releases through the installer', async () => {
    const muster = await startJourney(author(call('find_updates')));
    const files = [
      { path: 'package.json', content: '{"dependencies": {"plus": "^0.9.0"}}' },
      { path: 'requirements.txt', content: 'plus==0.9' },
    ];

    await muster.run(planned([step('a', [], { agent: 'refactor' })], { files }));

    expect(lastMessage(muster.model.requests.at(-1))).toMatch(/latest 1\.0\.0[^]*==0\.9, latest 1\.0/);
  });

  it('a Python project gets an interpreter, its wheels and pytest', async () => {
    const muster = await startJourney(author(write({ 'src/calc.py': 'from plus import plus as add' })));
    const test = 'import calc, ctypes, sqlite3, ssl\ndef test_adds(): assert calc.add(1, 2) == 3';
    const files = [
      { path: 'pyproject.toml', content: '[project]\nname = "calc"\ndependencies = ["plus"]' },
      { path: 'src/calc.py', content: 'def add(a, b): return a - b' },
      { path: 'tests/test_calc.py', content: test },
    ];
    const checks = [{ name: 'tests', command: ['pytest'] }];

    const task = await carryOut(muster, { files, checks });

    expect(task.status).toBe('completed');
    const { manifest } = await download(task);
    expect(manifest.checks).toMatchObject([{ runner: 'pytest', tests: { passed: 1 }, isolation: 'lambda' }]);
  });
});
