import { describe, expect, it } from 'vitest';
import { LIMITS } from '../../shared/domain/limits.js';
import { planned, startMuster, step } from '../support/muster.js';

const file = (path: string) => ({ path, content: '' });
const withFiles = (...paths: string[]) => ({ goal: 'x', files: paths.map(file) });

describe('bad input', () => {
  const cases: [string, unknown, RegExp][] = [
    ['malformed JSON', '{"goal": ', /^body: is not valid JSON/],
    ['a body that is no object', '[]', /expected object/],
    ['no goal', {}, /^goal: is missing/],
    ['an empty goal', { goal: ' \n' }, /^goal: is empty/],
    ['an unknown field', { goal: 'x', buget: {} }, /unknown field "buget"; the fields are .*budget/],
    ['a field named __proto__', '{"goal": "x", "__proto__": {}}', /unknown field "__proto__"/],
    [
      'an unknown field in a subtask',
      planned([step('a', [], { needs: [] })]),
      /^plan.subtasks\[0\]: unknown field "needs"/,
    ],
    ['an empty plan', planned([]), /^plan.subtasks: is empty/],
    [
      'a cycle',
      planned([step('x'), step('a', ['b']), step('b', ['a'])]),
      /^plan.subtasks\[1\].depends_on: makes a cycle \(a -> b -> a\); remove/,
    ],
    [
      'a dangling dependency',
      planned([step('a', ['toString'])]),
      /^plan.subtasks\[0\].depends_on: "toString" is an unknown subtask; add/,
    ],
    ['a repeated id', planned([step('a'), step('a')]), /^plan.subtasks\[1\].id: "a" is repeated/],
    ["an id of the core's", planned([step('_plan')]), /^plan.subtasks\[0\].id: use 1 to 64/],
    [
      'an unknown agent',
      planned([step('a', [], { agent: 'constructor' })]),
      /^plan.subtasks\[0\].agent: .* unknown agent; use one of .*code/,
    ],
    ['an absolute path', withFiles('/etc/passwd'), /^files\[0\].path: .* is absolute; give/],
    ['a Windows path', withFiles('C:\\a.txt'), /^files\[0\].path: .* is absolute/],
    ['a path that climbs out', withFiles('a/../../b'), /^files\[0\].path: .* climbs out/],
    ['a repeated path', withFiles('a', 'a'), /^files\[1\].path: .* is repeated/],
    ['paths that differ by case', withFiles('src/a', 'SRC/b'), /^files\[1\].path: .* differs only by case/],
    [
      'paths that differ by Unicode form',
      withFiles('caf\u00e9', 'cafe\u0301'),
      /^files\[1\].path: .* Unicode form/,
    ],
    ['a file that is also a folder', withFiles('a', 'a/b'), /^files\[1\].path: .* both a file and a folder/],
    [
      'a command that is one string',
      { goal: 'x', checks: [{ name: 't', command: 'npm test' }] },
      /^checks\[0\].command: give .* a list/,
    ],
    [
      'too many subtasks',
      planned(Array(LIMITS.subtasks + 1).fill(0)),
      /^plan.subtasks: has 10001 subtasks, and the limit is 10000; split/,
    ],
    ['too much parallelism', { goal: 'x', max_parallel: 1_001 }, /^max_parallel: .*1000/],
    [
      'a dollar cap on a model with no price',
      { goal: 'x', budget: { max_usd: 1 } },
      /^budget.max_usd: .*"test-model" has no known price/,
    ],
  ];

  it('gets a 400 that names the field and the remedy, and stores nothing', async () => {
    const muster = await startMuster(() => 'unused');

    for (const [name, body, detail] of cases) {
      const response = await muster.request('POST', '/tasks', body);
      expect
        .soft(response.body, name)
        .toMatchObject({ status: 400, code: 'invalid_input', detail: expect.stringMatching(detail) });
      expect.soft(response.headers.get('content-type')).toBe('application/problem+json');
    }

    expect((await muster.get('/tasks')).items).toEqual([]);
    expect(muster.model.requests).toEqual([]);
  });

  it('gets a 413 past the size limit', async () => {
    const muster = await startMuster(() => 'unused');

    const response = await muster.request('POST', '/tasks', 'x'.repeat(LIMITS.requestBytes + 1));

    expect(response.body).toMatchObject({ status: 413, code: 'too_large' });
  });

  it('gets a 400 or a 404 in a query or a path', async () => {
    const muster = await startMuster(() => 'ok');
    const { id } = await muster.run(planned([step('a')]));
    const statusOf = async (path: string) => (await muster.request('GET', path)).status;

    for (const path of [
      '/tasks?limit=0',
      '/tasks?status=done',
      '/tasks?cursor=%00',
      `/tasks/${id}/events?wait=26`,
      `/tasks/${id}/events?after=x`,
    ]) {
      expect.soft(await statusOf(path), path).toBe(400);
    }
    for (const path of [
      '/nothing',
      '/tasks/nope',
      '/tasks/%00',
      `/tasks/${id}/subtasks/constructor`,
      `/tasks/${id}/executions/x`,
      `/escalations/${id}-1`,
    ]) {
      expect.soft(await statusOf(path), path).toBe(404);
    }
  });

  it('is told how to set a model when there is none', async () => {
    const muster = await startMuster(() => 'unused', {
      OPENAI_API_KEY: '',
      OPENAI_BASE_URL: '',
      MODEL_DEFAULT: '',
    });

    const { body } = await muster.request('POST', '/tasks', { goal: 'x' });

    expect(body).toMatchObject({
      status: 409,
      code: 'no_model',
      detail: expect.stringContaining('OPENAI_API_KEY'),
    });
  });
});

describe('a request as people save it', () => {
  it('is read the same with a byte-order mark or in UTF-16', async () => {
    const muster = await startMuster(() => 'ok');
    const json = `\uFEFF${JSON.stringify({ goal: 'Grüße', paused: true }, null, 2).replaceAll('\n', '\r\n')}`;

    for (const encoding of ['utf8', 'utf16le'] as const) {
      expect((await muster.post('/tasks', Buffer.from(json, encoding))).goal).toBe('Grüße');
    }
  });
});
