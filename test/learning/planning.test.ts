import { describe, expect, it } from 'vitest';
import { noHistory } from '../../shared/learning/history/history.js';
import { observe } from '../../shared/learning/history/observe.js';
import { Predictor } from '../../shared/learning/history/predictor.js';
import { wordingOf, type Run, type Trial } from '../../shared/learning/history/run.js';
import { similarRuns } from '../../shared/learning/history/similar-plans.js';
import { suggestionsFor } from '../../shared/learning/history/suggestions.js';
import { secondsToFinish } from '../../shared/learning/history/time-to-finish.js';
import { timelineOf } from '../../shared/learning/history/timeline.js';
import { node, Story } from '../domain/story.js';
import { aRun, aTrial, effort } from './runs.js';

const job = (id: string, seconds: number, depends_on: string[] = []) => ({
  id,
  seconds,
  depends_on,
  priority: 0,
});
const runsOf = (count: number, trials: Trial[]) =>
  Array.from({ length: count }, (_, number) => aRun(number, trials));

describe('the model of durations', () => {
  const work = (step: string, more: object = {}) => ({ ...aTrial(step), series: 'series', ...more });

  it('knows each step after one run, however far apart they are, and follows a change', () => {
    const predictor = new Predictor([
      aRun(0, [aTrial('a', { effort: effort(0.1) }), aTrial('b', { effort: effort(600) })]),
    ]);
    expect(predictor.predict(work('a'))).toMatchObject({
      seconds: 0.1,
      basis: 'step',
      samples: 1,
      input_tokens: 1_000,
    });
    expect(predictor.predict(work('b')).seconds).toBe(600);

    for (let run = 0; run < 50; run++) predictor.learn(work('b'), effort(run < 30 ? 600 : 60));

    expect(predictor.predict(work('b')).seconds).toBeCloseTo(60, -1);
  });

  it('goes by the agent, the model and the words for a step that it has not seen', () => {
    const predictor = new Predictor();
    const cases = [
      [{}, 10],
      [{ agent: 'slow' }, 50],
      [{ model: 'large' }, 30],
      [{ wording: wordingOf('Migrate every table') }, 100],
    ] as const;
    for (let run = 0; run < 40; run++)
      for (const [more, seconds] of cases)
        predictor.learn(work('x', { series: `${run} ${seconds}`, ...more }), effort(seconds));

    for (const [more, seconds] of cases) {
      const forecast = predictor.predict(work('x', more));
      expect(forecast.basis).toBe('agent');
      expect(forecast.seconds / seconds).toBeCloseTo(1, 0);
    }
    expect(predictor.predict(work('x', { wording: wordingOf('Migrate every row') })).seconds).toBeGreaterThan(
      25,
    );
    expect(predictor.predict(work('x', { agent: 'new' })).basis).toBe('project');
    expect(new Predictor().predict(work('x'))).toMatchObject({ seconds: 30, basis: 'prior', samples: 0 });
  });
});

describe('predicted durations', () => {
  const JOBS = [job('a', 1), job('b', 1, ['a']), job('c', 1), job('long', 10)];
  const learning = { key_id: 'k', practice: false, experience: null, exploration: true };
  const storyOf = () =>
    new Story(
      JOBS.map(({ id, depends_on, seconds }) => ({
        ...node(id, depends_on),
        predicted: { seconds, gate_seconds: 5 },
      })),
      { max_parallel: 2, learning },
    );

  it('make the scheduler start the longest path first, as the estimate expects', () => {
    expect(storyOf().queued).toEqual(['a', 'long']);
    expect(timelineOf(JOBS, 2)).toEqual({
      seconds: 10,
      criticalPath: ['long'],
      starts: new Map(Object.entries({ long: 0, a: 0, b: 1, c: 2 })),
    });
    expect(timelineOf(JOBS, 1).seconds).toBe(13);
  });

  it('give a time to finish that falls as the work runs, but not to nothing when it overruns', () => {
    const story = storyOf();
    story.tell({ type: 'started', ...story.address('long'), model: 'm' });
    expect([0, 4_000].map((nowMs) => secondsToFinish(story.task, nowMs))).toEqual([15, 11]);

    for (const id of ['a', 'b', 'c']) story.end(id);
    expect(secondsToFinish(story.task, 100_000)).toBe(15);

    story.end('long');
    expect(secondsToFinish(story.task, 100_000)).toBeNull();
  });
});

describe('suggestions', () => {
  const SIDE_BY_SIDE = [job('a', 10), job('b', 10)];
  const IN_A_ROW = [job('a', 10), job('b', 10, ['a'])];
  const AFTER = { delivered: { from_ms: 1_000, to_ms: 2_000 } };
  const suggested = (plan: typeof IN_A_ROW, runs: Run[]) =>
    suggestionsFor(plan, 4, 'series', { ...noHistory(), runs });

  it.each([
    ['failed 2 times', { ...AFTER, setbacks_ms: [0] }],
    ['to ask', { asked: ['a'] }],
    ['the same file, such as "x.ts"', { files: ['x.ts'] }],
  ])('name a missing dependency when it has happened twice: %s', (evidence, trouble) => {
    const trials = [aTrial('a', { files: ['x.ts'] }), aTrial('b', trouble)];

    expect(suggested(SIDE_BY_SIDE, runsOf(2, trials))).toMatchObject([
      {
        kind: 'missing_dependency',
        subtask_id: 'b',
        dependency: 'a',
        evidence: expect.stringContaining(evidence),
        task_ids: ['task_1', 'task_0'],
      },
    ]);
    expect(suggested(SIDE_BY_SIDE, runsOf(1, trials))).toEqual([]);
    expect(suggested(IN_A_ROW, runsOf(2, trials))).toEqual([]);
  });

  it('blame no other subtask for one that is merely flaky, and never make a cycle', () => {
    const flaky = [
      ...runsOf(2, [aTrial('a'), aTrial('b', { ...AFTER, setbacks_ms: [0] })]),
      aRun(2, [aTrial('a'), aTrial('b')]),
    ];
    const mutual = runsOf(2, [aTrial('a', { asked: ['b'] }), aTrial('b', { asked: ['a'] })]);

    expect(suggested(SIDE_BY_SIDE, flaky)).toEqual([]);
    expect(suggested(SIDE_BY_SIDE, mutual)).toHaveLength(1);
  });

  it('call a dependency needless if the work did without it or never used it, and time would be saved', () => {
    const linked = (unused: string[]) => [aTrial('a'), aTrial('b', { ...AFTER, depends_on: ['a'], unused })];
    const needless = [{ kind: 'needless_dependency', subtask_id: 'b', dependency: 'a', saves_seconds: 10 }];

    expect(suggested(IN_A_ROW, runsOf(2, [aTrial('a'), aTrial('b')]))).toMatchObject(needless);
    expect(suggested(IN_A_ROW, runsOf(3, linked(['a'])))).toMatchObject(needless);
    expect(suggested(IN_A_ROW, [...runsOf(3, linked(['a'])), aRun(3, linked([]))])).toEqual([]);
    expect(suggested([...IN_A_ROW, job('c', 60)], runsOf(3, linked(['a'])))).toEqual([]);
  });
});

it('finds similar plans only among those that stood, and whose agents still exist', () => {
  const goal = 'Translate the invoice into French';
  const runs = [
    aRun(0, [aTrial('a')], { goal: 'Translate the invoice into German' }),
    aRun(1, [aTrial('a'), aTrial('b')], { goal: 'Fix the build' }),
    aRun(2, [aTrial('a'), aTrial('b', { outcome: 'failed' })], { goal }),
    aRun(3, [aTrial('a', { agent: 'gone' })], { goal }),
  ];

  expect(similarRuns(runs, goal, new Set(['code'])).map(({ task_id }) => task_id)).toEqual(['task_0']);
});

it('takes a dependency for unused only if its output had something to say, and none of that was repeated', () => {
  const story = new Story([
    node('weather'),
    node('prices'),
    node('terse'),
    node('report', ['weather', 'prices', 'terse']),
  ]);
  const outputs = new Map(
    Object.entries({
      weather: 'Heavy rain over northern valleys until Friday',
      prices: 'Copper rose sharply while nickel held steady',
      terse: 'Done',
      report: 'Buy nickel now, since copper has become expensive',
    }),
  );
  for (const id of outputs.keys()) story.end(id);

  expect(observe(story.task, { journals: new Map(), outputs })?.trials[3]?.unused).toEqual(['weather']);
});
