import { describe, expect, it } from 'vitest';
import { chooseProblems } from '../../clients/cli/eval/problem-file.js';
import { generalSchema } from '../../clients/cli/eval/problem.js';
import type { ModelScript, ModelServerRequest } from '../support/model-server.js';
import { call, deferred, planned, startMuster, step, turnOf, write } from '../support/muster.js';
import { aUser } from './user.js';

const LESSON = 'Count from zero.';
const HIDDEN_TEST =
  '# HIDDEN: the answer file must say right\ngrep -q right answer.txt || { echo OUTPUT; exit 1; }\n';
const PROBLEMS = ['one', 'two'].map((id) => ({
  id,
  goal: `Answer problem-${id}.`,
  hidden: { files: { 'check.sh': HIDDEN_TEST }, checks: ['sh check.sh'] },
}));
const [TRAINING, HELD_OUT] = chooseProblems(
  PROBLEMS.map((problem) => generalSchema.parse(problem)),
  {},
).map(({ assignment }) => `problem-${assignment.id}`) as [string, string];

const asks = (request: ModelServerRequest, text: string) => JSON.stringify(request.body).includes(text);
const teaching = (...changes: object[]) => JSON.stringify({ difference: 'One was right.', changes });
const answer = (request: ModelServerRequest, isRight: boolean) =>
  turnOf(request) === 0 ? write({ 'answer.txt': isRight ? 'right' : 'wrong' }) : 'Done.';

/** In training the first attempt is right. On the held-out problem the lesson decides. */
const aModel =
  ({ helps = true, reply = teaching({ action: 'add', text: LESSON }) } = {}): ModelScript =>
  (request) => {
    if (request.agent === 'teacher') return reply;
    return answer(
      request,
      asks(request, TRAINING) ? asks(request, 'attempt 1') : asks(request, LESSON) === helps,
    );
  };

async function aLearner(script: ModelScript, settings: object = { enabled: true }) {
  const muster = await startMuster(script);
  await muster.put('/learning', settings);
  const user = await aUser();
  const environment = { MUSTER_URL: muster.url, MUSTER_API_KEY: muster.key };
  const file = user.write('set.jsonl', PROBLEMS.map((problem) => JSON.stringify(problem)).join('\n'));
  const start = (...flags: string[]) => user.start(['learn', file, '--group', '2', ...flags], environment);
  return {
    muster,
    start,
    learn: async (...flags: string[]) => JSON.parse((await start('--json', ...flags).ended).stdout),
    experience: async (...args: string[]) => (await user.muster(['experience', ...args], environment)).stdout,
    callsBy: (agent: string) => muster.model.requests.filter((request) => request.agent === agent),
  };
}

describe('muster learn', () => {
  it('adopts a lesson that helps, gives it to later tasks, and leaves a rollback alone', async () => {
    const { muster, start, experience, callsBy } = await aLearner(aModel());
    const isToldLater = async () => {
      const { id } = await muster.post(
        '/tasks',
        planned([step('later', [], { agent: 'code' })], { stop_before: ['_validate-1'] }),
      );
      await muster.until(id, ({ status }) => status === 'paused');
      return asks(muster.callsOf('later').at(-1)!, LESSON);
    };

    const { code, stdout, stderr } = await start().ended;

    expect(code, stderr).toBe(0);
    expect(stdout).toContain(
      'On 1 held-out problem, 0 of 1 rollout passed with no library, and 1 with version 1.',
    );
    expect(stdout).toMatch(
      /could well be chance \(sign test, p = 1.0\).*135 tokens, in 5 tasks.*was adopted/s,
    );
    expect((await muster.get('/learning')).spent.tokens).toBe(135);
    expect((await muster.get('/tasks?status=paused')).items).toEqual([]);
    expect(
      muster.model.requests.filter((request) => asks(request, 'HIDDEN') || asks(request, 'OUTPUT')),
    ).toEqual([]);
    const [teacher] = callsBy('teacher');
    expect([TRAINING, 'wrong', HELD_OUT, 'untrusted'].map((text) => asks(teacher!, text))).toEqual([
      true,
      true,
      false,
      false,
    ]);
    expect(await experience('show')).toMatch(
      new RegExp(`${LESSON}\n  Taught by \\w+: ${teacher!.task}, task_`),
    );
    expect(await isToldLater()).toBe(true);

    expect(await experience('rollback')).toContain('now uses no library');
    expect((await start().ended).stdout).toContain('is not in use now');
    expect(await isToldLater()).toBe(false);
  });

  it("leaves to a person a lesson that may come from a command's output", async () => {
    const model = aModel();
    const { muster, learn, experience, callsBy } = await aLearner((request) =>
      turnOf(request) === 1 && asks(request, 'attempt 2')
        ? call('run_command', { command: 'echo PRINT$((1 + 1))' })
        : model(request),
    );

    expect(await learn()).toMatchObject({
      outcome: 'needs_review',
      in_use: null,
      trial: { before: 0, after: 1 },
    });

    expect(callsBy('code').some((request) => asks(request, 'PRINT2'))).toBe(true);
    expect(asks(callsBy('teacher')[0]!, 'PRINT2')).toBe(false);
    await experience('adopt', '1');
    expect((await muster.get('/experience')).adopted.lessons).toMatchObject([{ text: LESSON }]);
  });

  it('refuses a lesson that harms, after a kill and a spent budget, and buys nothing twice', async () => {
    const [reachedTeacher, killed] = [deferred<void>(), deferred<void>()];
    const model = aModel({ helps: false });
    const { muster, start, learn } = await aLearner(async (request) => {
      if (request.agent === 'teacher') await (reachedTeacher.resolve(), killed.promise);
      return model(request);
    });
    const first = start();
    await Promise.race([reachedTeacher.promise, first.ended]);
    await first.stop('SIGKILL');
    killed.resolve();
    await muster.put('/learning', { budget: { max_tokens: 80 } });

    const starved = await learn();
    await muster.put('/learning', { budget: { max_tokens: 1_000_000 } });
    const report = await learn();

    expect(starved).toMatchObject({
      outcome: 'stopped',
      error: expect.stringContaining('The learning budget'),
    });
    expect(report).toMatchObject({
      outcome: 'refused',
      trial: { before: 1, after: 0 },
      spent: { tokens: 135 },
    });
    expect(muster.model.requests).toHaveLength(9);
    expect(await muster.get('/experience')).toEqual({ adopted: null });
  });

  it.each([
    [
      'unusable',
      2,
      aModel({ reply: teaching({ action: 'add', text: LESSON }, { action: 'drop', ids: ['e9-9'] }) }),
    ],
    [
      'no_change',
      1,
      aModel({ reply: teaching({ action: 'add', text: 'The answer file must say "right".' }) }),
    ],
    ['alike', 0, (request) => (asks(request, 'attempt 1') ? 'No.' : 'Never.')],
    [
      'outside_text',
      0,
      (request) =>
        turnOf(request) === 1
          ? call('read_context', { key: 'tip' })
          : answer(request, asks(request, 'attempt 1')),
    ],
  ] satisfies [string, number, ModelScript][])(
    'learns nothing from a group that is %s',
    async (outcome, calls, script) => {
      const { muster, learn, callsBy } = await aLearner(script);

      expect(await learn()).toMatchObject({ outcome: 'nothing_learned', groups: [{ outcome }], trial: null });
      expect(callsBy('teacher')).toHaveLength(calls);
      expect((await muster.get('/experience/versions')).items).toEqual([]);
    },
  );

  it("refuses while learning is off, and never scores an endpoint's fault as a failure", async () => {
    const { muster, start, learn } = await aLearner(
      (request) =>
        turnOf(request) === 0
          ? answer(request, true)
          : { status: 401, json: { error: { message: 'Bad key.' } } },
      { enabled: false },
    );
    expect(await start().ended).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('Learning is off'),
    });
    expect(muster.model.requests).toEqual([]);

    await muster.put('/learning', { enabled: true });

    expect(await learn()).toMatchObject({
      outcome: 'stopped',
      error: expect.stringContaining('Bad key.'),
      groups: [],
    });
  });
});
