import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { filesInReply } from '../../clients/cli/eval/plain.js';
import { chooseProblems, readProblems } from '../../clients/cli/eval/problem-file.js';
import type { ModelServerRequest } from '../support/model-server.js';
import { APPROVE, call, deferred, hang, step, turnOf, write } from '../support/muster.js';
import { BROKEN, SUM, TEST } from '../support/sum-project.js';
import { aFolder } from './repository.js';
import { aUser, eventually } from './user.js';

const jsonl = (...problems: object[]) => problems.map((problem) => `${JSON.stringify(problem)}\n`).join('');
const fenced = (code: string) => `\`\`\`\n${code}\`\`\``;
const asks = (request: ModelServerRequest, text: string) => JSON.stringify(request.body).includes(text);

const aProblem = (id: string) => ({
  id,
  goal: `Write sum.mjs (${id})`,
  hidden: {
    files: { 'hidden.test.mjs': `// HIDDEN\n${TEST.content}` },
    checks: ['node --test hidden.test.mjs'],
  },
  notes: 'REFERENCE',
});

const DOUBLE = {
  task_id: 'Own/0',
  prompt: 'def double(n):\n    """Twice n."""\n',
  entry_point: 'double',
  canonical_solution: '    return n * 2  # REFERENCE\n',
  test: 'def check(candidate):\n    assert candidate(4) == 8  # HIDDEN\n',
};

/** The team writes these files, and asks a person if there are none. */
function team(request: ModelServerRequest, files: Record<string, string> | undefined) {
  if (request.agent === 'planner') return JSON.stringify({ subtasks: [step('a', [], { agent: 'code' })] });
  if (request.agent === 'reviewer') return APPROVE;
  if (!files) return call('escalate', { question: 'Which | one?' });
  return turnOf(request) === 0 ? write(files) : 'Done.';
}

describe('muster eval', () => {
  it('tells solved from wrong and held back, and shows no model a hidden test or a solution', async () => {
    const weak = TEST.content.replace('sum(2, 3), 5', 'sum(5, 0), 5');
    const user = await aUser((request) => {
      if (request.agent === 'plain')
        return asks(request, '(right)') ? `sum.mjs\n${fenced(BROKEN)}` : 'I cannot.';
      if (asks(request, '(stuck)')) return team(request, undefined);
      return team(request, { 'sum.mjs': asks(request, '(right)') ? SUM : BROKEN, [TEST.path]: weak });
    });
    const file = user.write('set.jsonl', jsonl(...['right', 'wrong', 'stuck'].map(aProblem)));

    const { code, stdout, stderr } = await user.muster(['eval', file, '--parallel', '3', '--json']);

    expect(code, stderr).toBe(0);
    expect(JSON.parse(stdout).totals).toMatchObject({
      plain: { solved: 0, wrong: 1, held_back: 2, input_tokens: 30, output_tokens: 15 },
      team: { solved: 1, wrong: 1, held_back: 1 },
    });
    expect(stderr).toContain('[3/3]');
    expect(String(user.read('set-eval/report.md'))).toMatch(
      /\| stuck \| team \| Held back \|.*Which \\\| one/,
    );
    expect(user.requests.filter((request) => asks(request, 'HIDDEN') || asks(request, 'REFERENCE'))).toEqual(
      [],
    );
  });

  it("resumes after a kill without paying twice, on HumanEval's format with the tests given", async () => {
    let isStuck = true;
    const reachedTeam = deferred<undefined>();
    const user = await aUser((request) => {
      if (request.agent === 'plain') return fenced('    return n + n\n');
      reachedTeam.resolve(undefined);
      return isStuck ? hang(request) : team(request, { 'solution.py': 'def double(n):\n    return n + n\n' });
    });
    const args = ['eval', user.write('set.jsonl.gz', gzipSync(jsonl(DOUBLE))), '--json', '--give-tests'];
    const killed = user.start(args);
    expect(await Promise.race([reachedTeam.promise, killed.ended])).toBeUndefined();
    await killed.stop('SIGKILL');
    appendFileSync(join(user.cwd, 'set-eval/attempts.jsonl'), '{"id":"cut sho');
    isStuck = false;

    const { stdout, stderr } = await user.muster(args);

    expect(JSON.parse(stdout), stderr).toMatchObject({
      attempts: [{ outcome: 'solved' }, { outcome: 'solved', detail: 'user_checks' }],
    });
    expect(user.requests.filter(({ agent }) => agent === 'plain')).toHaveLength(1);
    expect(user.requests.filter((request) => asks(request, 'REFERENCE'))).toEqual([]);
    expect(await user.muster(args.slice(0, -1))).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('tests_given'),
    });
    // It sets pytest up twice, which is slow on a busy machine.
  }, 180_000);

  it('reports what it has on Ctrl-C, and leaves no task running', async () => {
    const user = await aUser((request) => (request.agent === 'plain' ? 'I cannot.' : hang(request)));
    const run = user.start(['eval', user.write('set.jsonl', jsonl(aProblem('a')))]);
    await eventually(() => user.requests.length === 2);

    expect(await run.stop('SIGINT')).toMatchObject({ code: 130, stdout: expect.stringContaining('0 of 1') });
    expect((await user.muster(['list', '--data', 'set-eval/data'])).stdout).toContain('cancelled');
  });

  it.each(['plain', 'team'])(
    "does not count an endpoint's refusal against %s, and soon stops",
    async (only) => {
      const user = await aUser(() => ({ status: 401, json: { error: { message: 'Bad key' } } }));
      const file = user.write('set.jsonl', jsonl(...['a', 'b', 'c', 'd'].map(aProblem)));

      const { code, stdout } = await user.muster(['eval', file, '--json', '--only', only]);

      expect([code, JSON.parse(stdout).finished, user.requests.length]).toEqual([1, 0, 3]);
    },
  );
});

describe('a set of problems', () => {
  const read = (content: string | Uint8Array) => readProblems(join(aFolder({ set: content }).root, 'set'));
  const ids = (...args: Parameters<typeof chooseProblems>) =>
    chooseProblems(...args).map(({ assignment }) => assignment.id);

  it('splits into halves that do not depend on its order', () => {
    const problems = read(jsonl(...[...'abcdef'].map(aProblem)));
    const [tune, report] = [ids(problems, { half: 'tune' }), ids(problems, { half: 'report' })];

    expect([tune.length, [...tune, ...report].sort().join('')]).toEqual([3, 'abcdef']);
    expect(ids(problems.toReversed(), { half: 'report', count: 2 })).toEqual(report.slice(0, 2));
  });

  it('is read as Windows saves it', () => {
    const text = jsonl(DOUBLE, aProblem('é'));

    expect(read(Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n\r\n')}`, 'utf16le'))).toEqual(read(text));
  });

  it.each([
    ['', 'has no problems'],
    [JSON.stringify(DOUBLE, null, 2), 'one whole JSON object on each line'],
    [jsonl(DOUBLE, DOUBLE), 'line 2: The id "Own/0" is repeated'],
    [jsonl({ ...aProblem('a'), check: [] }), 'unknown field "check"'],
    [jsonl({ ...aProblem('a'), files: { '../x': '' } }), 'climbs out'],
    [jsonl({ ...DOUBLE, test: undefined }), 'line 1: test: is missing'],
  ])('is refused, with the line (%#)', (text, message) => {
    expect(() => read(text)).toThrow(message);
  });
});

describe('a plain reply', () => {
  it.each(['**`lib/a.js`**:\n\n```js\nA\n```', '```lib/a.js\nA\n```', 'Here is ./lib/a.js\n```\nA\n'])(
    'names its file in %j',
    (reply) => {
      expect(filesInReply(reply, { files: {} })).toEqual({ 'lib/a.js': 'A\n' });
    },
  );

  it("keeps a stub's imports, and passes over an example", () => {
    const stub = 'import math\ndef f():\n    """F."""\n';
    const reply = `${fenced('f()\n')}\n${fenced('def f():\n    return math.pi\n')}`;

    expect(filesInReply(reply, { files: { s: stub }, stub: 's' })).toEqual({
      s: `${stub}\ndef f():\n    return math.pi\n\n`,
    });
  });
});
