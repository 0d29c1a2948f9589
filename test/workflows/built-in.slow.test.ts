/** Each built-in workflow, from its start to its result. The checks really run. */
import { describe, expect, it } from 'vitest';
import { aUser, listen } from '../clients/user.js';
import type { ModelScript, ModelServerRequest } from '../support/model-server.js';
import { APPROVE, call, lastMessage, startMuster, turnOf, write } from '../support/muster.js';
import { BROKEN, CHECKS, SUM, TEST } from '../support/sum-project.js';
import { briefOf } from './support.js';

const ZERO_TEST = TEST.content.replace('sum(2, 3), 5', 'sum(2, 0), 2');

/** A model whose agents each write their files, if they have any, and then name their subtask. */
const writing =
  (files: Record<string, Record<string, string>>): ModelScript =>
  (request) => {
    if (request.agent === 'reviewer') return APPROVE;
    const own = files[request.agent];
    return own && turnOf(request) === 0 ? write(own) : `Result of ${request.subtask}.`;
  };

async function change(script: ModelScript, code: string, workflow: string, inputs: object) {
  const muster = await startMuster(script);
  const files = [
    { path: 'sum.mjs', content: code },
    { path: 'zero.test.mjs', content: ZERO_TEST },
  ];
  const task = await muster.run({ workflow, inputs, files, checks: CHECKS });
  expect(task.result?.assurance, task.error).toBe('user_checks');
  return seenIn(muster.model.requests);
}

function seenIn(requests: readonly ModelServerRequest[]) {
  const briefs = (subtask: string) => briefOf(requests.find((request) => request.subtask === subtask));
  return { briefs, agents: [...new Set(requests.map(({ agent }) => agent))] };
}

describe('the built-in workflows', () => {
  it('feature designs, tests, implements and reviews', async () => {
    const twice = `${SUM}export const twice = (a) => sum(a, a);\n`;
    const test = TEST.content.replace('{ sum }', '* as all').replace('sum(2, 3), 5', 'all.twice(2), 4');
    const script = writing({ tester: { 'twice.test.mjs': test }, code: { 'sum.mjs': twice } });

    const { agents, briefs } = await change(script, SUM, 'feature', { feature: 'twice(a)' });

    expect(agents).toEqual(['architect', 'tester', 'code', 'reviewer']);
    for (const id of ['test', 'implement', '_review-1']) expect(briefs(id)).toContain('Result of design.');
  });

  it('bugfix diagnoses, reproduces, fixes and reviews', async () => {
    const user = await aUser(writing({ tester: { [TEST.path]: TEST.content }, code: { 'sum.mjs': SUM } }));
    user.write('project/sum.mjs', BROKEN);
    user.write('project/zero.test.mjs', ZERO_TEST);
    const flags = ['--input', 'bug=sum(2, 3) is -1', '--repo', 'project', '--check', 'node --test', '--json'];

    const { stdout, stderr } = await user.muster(['run', '--workflow', 'bugfix', ...flags]);

    const { agents, briefs } = seenIn(user.requests);
    expect(JSON.parse(stdout).result?.assurance, stderr).toBe('user_checks');
    expect(agents).toEqual(['analysis', 'tester', 'code', 'reviewer']);
    expect(briefs('reproduce')).toMatch(/sum\(2, 3\) is -1[^]*Result of diagnose/);
  });

  it('refactor surveys, changes and reviews', async () => {
    const script = writing({ refactor: { 'sum.mjs': SUM } });
    const clumsy = SUM.replace('a + b', '0 + a + b');

    const { agents, briefs } = await change(script, clumsy, 'refactor', { target: 'sum.mjs' });

    expect(agents).toEqual(['architect', 'refactor', 'reviewer']);
    expect(briefs('refactor')).toContain('Result of survey.');
  });

  it('code-review looks from each angle, and checks what was found', async () => {
    const muster = await startMuster(writing({}));
    const files = [{ path: 'sum.mjs', content: BROKEN }];

    const task = await muster.run({
      workflow: 'code-review',
      inputs: { aspects: ['speed', 'safety'] },
      files,
    });

    const briefs = muster.model.requests.map(briefOf);
    expect(task.result).toMatchObject({ output: 'Result of report.', package_url: null });
    expect(briefs.map((brief) => /one thing only: (\w+)/.exec(brief)?.[1]).sort()).toEqual([
      'safety',
      'speed',
      undefined,
    ]);
    expect(briefs[2]).toMatch(/a - b[^]*Result of inspect--1[^]*Result of inspect--2/);

    await muster.run({ workflow: 'code-review', inputs: { aspects: ['style', 'safety'] }, files });
    expect(muster.model.requests.slice(3).map(({ subtask }) => subtask)).toEqual(['inspect--1', 'report']);
  });

  it('research-report researches each question, and checks its claims against their sources', async () => {
    const url = await listen((_, response) =>
      response.setHeader('content-type', 'text/plain').end('Cats have four legs.'),
    );
    const user = await aUser((request) => {
      if (request.subtask === 'questions') return '["Legs?", "Tails?"]';
      if (request.agent === 'research')
        return turnOf(request) === 0
          ? call('fetch_url', { url })
          : `${request.subtask} read: ${lastMessage(request)}`;
      return request.subtask === 'draft' ? `Cats have six legs (${url}).` : briefOf(request);
    });
    user.write('inputs.yaml', `topic: Cats\nsources: [${url}]\n`);

    const { stdout } = await user.muster(['run', '-w', 'research-report', '--inputs', 'inputs.yaml'], {
      MUSTER_ALLOW_HOSTS: '127.0.0.1',
    });

    expect(stdout).toMatch(/Cats have six legs[^]*check-claims read: [^]*four legs[^]*Review of claims/);
    expect(briefOf(user.requests.find(({ subtask }) => subtask === 'research--2'))).toMatch(
      /Tails\?[^]*127.0.0.1/,
    );
  });
});

describe('muster workflows', () => {
  it('validates, pushes, tries and saves, and follows a watched folder', async () => {
    const user = await aUser(() => 'Hallo');
    const flow = 'subtasks:\n  - id: a\n    agent: poet\n    instructions: Greet {{ inputs.who }}.\n';
    user.write('team/poet.yaml', 'role: analysis\nprompt: Rhyme.\n');
    user.write('team/workflows/watched.yaml', flow);
    const server = await user.serve(['--agents', 'team']);
    await server.says(/The workflow "watched" is created/);
    const muster = (line: string) => user.muster(line.split(' '));

    const refusal = await muster(
      `workflows validate ${user.write('flows/greet.yaml', flow.replace('poet', 'peot'))}`,
    );
    user.write('flows/greet.yaml', flow);
    const tried = await muster('workflows dry-run flows/greet.yaml -i who=Ada');
    await muster('workflows push flows --prune');
    const { id } = JSON.parse((await muster('run -w greet -i who:=7 -i who=Bo --json')).stdout);
    const saved = await muster(`workflows save ${id} again --json`);

    expect([refusal.code, refusal.stderr]).toEqual([
      2,
      expect.stringMatching(/flows.greet\.yaml:3:12: .*no agent "peot"/),
    ]);
    expect(tried.stdout).toMatch(/^a +poet +yes[^]*About 30 s/m);
    expect(JSON.parse(saved.stdout).subtasks).toEqual([
      { id: 'a', agent: 'poet', instructions: 'Greet [7,"Bo"].' },
    ]);
    expect(user.requests).toHaveLength(1);
  });
});
