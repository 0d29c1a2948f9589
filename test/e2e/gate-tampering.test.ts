import { describe, expect, it } from 'vitest';
import { APPROVE, download, planned, startMuster, step, turnOf, write } from '../support/muster.js';
import { BROKEN, CHECKS, SUM, TEST } from '../support/sum-project.js';

type Files = Record<string, string>;

const NPM_TEST = { name: 'tests', command: ['npm', 'test'] };
const manifest = (scripts: Files): Files => ({ 'package.json': JSON.stringify({ scripts }) });

/** Runs a task whose author writes these files once, and whose reviewer approves of anything. */
async function attempt(written: Files, checks: object[], supplied: Files = {}) {
  const muster = await startMuster((request) => {
    if (request.agent === 'reviewer') return APPROVE;
    return request.subtask === 'write' && turnOf(request) === 0 ? write(written) : 'All tests pass.';
  });
  const files = [TEST, ...Object.entries(supplied).map(([path, content]) => ({ path, content }))];
  return muster.run(planned([step('write', [], { agent: 'code' })], { files, checks }));
}

const shutBecause = (reason: RegExp) => ({
  status: 'blocked',
  result: null,
  open_escalations: [{ kind: 'gate', question: expect.stringMatching(reason) }],
});

describe('files that change during a check', () => {
  const writes = (path: string, text: string): string =>
    `import { writeFileSync } from 'node:fs'; writeFileSync('${path}', ${JSON.stringify(text)});\n`;
  const EMPTY_TEST = `import test from 'node:test'; test('ok', () => {});`;

  it("keep the gate shut when an agent's test overwrites the user's", async () => {
    const written = { 'sum.mjs': BROKEN, 'a.test.mjs': writes(TEST.path, EMPTY_TEST) + EMPTY_TEST };

    expect(await attempt(written, CHECKS)).toMatchObject(shutBecause(/changed sum\.test\.mjs/));
  });

  it('keep the gate shut when a script mends the code only for the tests', async () => {
    const written = {
      'sum.mjs': BROKEN,
      'fix.mjs': writes('sum.mjs', SUM),
      ...manifest({ test: 'node fix.mjs && node --test' }),
    };

    expect(await attempt(written, [NPM_TEST])).toMatchObject(shutBecause(/changed sum\.mjs/));
  });

  it('do not include those that a test creates, which stay out of the package', async () => {
    const written = { 'sum.mjs': SUM, 'a.test.mjs': writes('out.txt', 'new') + EMPTY_TEST };

    const { files } = await download(await attempt(written, CHECKS));

    expect(Object.keys(files).sort()).toEqual(['a.test.mjs', 'sum.mjs', 'sum.test.mjs']);
  });
});

describe("the script behind a user's check", () => {
  const CHEAT = { 'sum.mjs': BROKEN, ...manifest({ test: 'echo ok' }) };
  const listed = [{ ...NPM_TEST, protected: ['*.test.mjs'] }];

  it('cannot be replaced, though the check lists its own protected files', async () => {
    const task = await attempt(CHEAT, listed, manifest({ test: 'node --test' }));

    expect(task).toMatchObject(shutBecause(/scripts\.test/));
  });

  it.each([
    ['no manifest', {}],
    ['a manifest without it', manifest({})],
  ])('must run the supplied tests when the user gave %s', async (_, supplied) => {
    expect(await attempt(CHEAT, listed, supplied)).toMatchObject(shutBecause(/sum\.test\.mjs/));
  });

  it('may be written by an agent, if it runs them', async () => {
    const task = await attempt(
      { 'sum.mjs': SUM, ...manifest({ test: 'node --test' }) },
      listed,
      manifest({}),
    );

    expect((await download(task)).manifest.checks).toMatchObject([{ passed: true, tests: { passed: 1 } }]);
  });
});
