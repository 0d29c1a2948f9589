import { describe, expect, it } from 'vitest';
import { NO_CONTROLS, type Controls } from '../../shared/learning/history/controls.js';
import { noHistory } from '../../shared/learning/history/history.js';
import type { Outcome, Run } from '../../shared/learning/history/run.js';
import { uniformFrom } from '../../shared/learning/skills/chance.js';
import { Router } from '../../shared/learning/skills/router.js';
import { aRun, aTrial, effort } from './runs.js';

const agent = (name: string, ...skills: string[]) => ({ name, role: 'code' as const, skills });
const RIVALS = ['a', 'b', 'c'].map((name) => agent(name, 'job'));

const routerOf = (runs: Run[], exploration = false, controls: Partial<Controls> = {}) =>
  new Router(RIVALS, { ...noHistory({ ...NO_CONTROLS, ...controls }), runs }, { exploration });

const record = (...lines: [agent: string, outcome: Outcome, times: number, more?: object][]): Run[] =>
  lines
    .flatMap(([name, outcome, times, more]) =>
      Array(times).fill(aTrial('x', { agent: name, skill: 'job', outcome, ...more })),
    )
    .map((trial, number) => aRun(number, [trial]));

describe('routing by skill', () => {
  it("with no record prefers the project's own agent, then one that lists the skill first", () => {
    const agents = [agent('code', 'code', 'tests'), agent('tester', 'tests'), agent('zed', 'sql', 'Tests')];
    const choice = (count: number) =>
      new Router(agents.slice(0, count), noHistory(), null).choose(' TESTS', 'seed');

    expect(choice(3)).toMatchObject({ agent: 'zed', routing: { skill: 'tests', by: 'declared' } });
    expect(choice(2)?.agent).toBe('tester');
    expect(choice(1)?.routing.by).toBe('only');
    expect(choice(0)).toBeUndefined();
  });

  it('gives nine tenths of 200 tasks to the best agent, and moves on when it worsens', () => {
    const shares = { before: 0, after: 0 };
    const seeds = 5;
    for (let seed = 0; seed < seeds; seed++) {
      const runs: Run[] = [];
      for (let task = 0; task < 300; task++) {
        const rates: Record<string, number> =
          task < 200 ? { a: 0.3, b: 0.6, c: 0.9 } : { a: 0.3, b: 0.9, c: 0.3 };
        const { agent } = routerOf(runs, true).choose('job', `${seed} ${task}`)!;
        const outcome = uniformFrom(seed, task) < rates[agent]! ? 'stood' : 'failed';
        runs.push(aRun(task, [aTrial('x', { agent, skill: 'job', outcome })]));
        if (task < 200 && agent === 'c') shares.before += 1 / 200 / seeds;
        if (task >= 250 && agent === 'b') shares.after += 1 / 50 / seeds;
      }
    }

    expect(shares.before).toBeGreaterThan(0.9);
    expect(shares.after).toBeGreaterThan(0.9);
  });

  it('tries an untried agent only while exploration is on', () => {
    const runs = record(['b', 'failed', 2], ['b', 'stood', 4]);
    const chosen = (exploration: boolean) =>
      new Set(
        Array.from(
          { length: 40 },
          (_, seed) => routerOf(runs, exploration).choose('job', String(seed))!.agent,
        ),
      );

    expect(chosen(false)).toEqual(new Set(['b']));
    expect(chosen(true)).toEqual(new Set(['a', 'b', 'c']));
  });

  it('ranks work that mostly stood above replies that nothing judged', () => {
    const runs = record(['a', 'unchecked', 10], ['b', 'failed', 2], ['b', 'stood', 12]);

    expect(routerOf(runs).choose('job', null)?.agent).toBe('b');
  });

  it('takes the cheaper of two that are level, and ignores work at another skill', () => {
    const runs = record(
      ['a', 'stood', 1],
      ['b', 'stood', 1, { effort: effort(1, 0.001) }],
      ['c', 'stood', 9, { skill: 'other' }],
    );

    expect(routerOf(runs).choose('job', null)?.agent).toBe('b');
  });

  it('heeds a pin only while its agent has the skill, and a reset only for earlier work', () => {
    const runs = record(['a', 'stood', 5], ['b', 'stood', 2]);
    const choice = (controls: Partial<Controls>) => routerOf(runs, false, controls).choose('job', null);

    expect(choice({ pins: [{ skill: 'job', agent: 'c' }] })).toMatchObject({
      agent: 'c',
      routing: { by: 'pin' },
    });
    expect(choice({ pins: [{ skill: 'job', agent: 'gone' }] })?.agent).toBe('a');
    expect(choice({ resets: [{ skill: 'job', agent: null, at: runs[4]!.finished_at }] })?.agent).toBe('b');
    expect(choice({ resets: [{ skill: 'job', agent: 'b', at: runs[6]!.finished_at }] })?.agent).toBe('a');
  });
});
