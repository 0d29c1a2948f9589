import { wordingOf, type Run, type Trial } from '../../shared/learning/history/run.js';

export const effort = (seconds: number, cost_usd = 0.01) => ({
  seconds,
  input_tokens: 1_000,
  output_tokens: 100,
  cost_usd,
});

export const aTrial = (id: string, more: Partial<Trial> = {}): Trial => ({
  id,
  step: id,
  is_child: false,
  agent: 'code',
  skill: null,
  model: 'm',
  wording: wordingOf(`Do ${id}.`),
  outcome: 'stood',
  why: '',
  effort: effort(1),
  depends_on: [],
  delivered: { from_ms: 0, to_ms: 1_000 },
  setbacks_ms: [],
  asked: [],
  files: [],
  unused: [],
  ...more,
});

/** Runs finish a second apart, in the order of their numbers. */
export const aRun = (number: number, trials: Trial[], more: Partial<Run> = {}): Run => ({
  task_id: `task_${number}`,
  goal: 'A goal',
  workflow: null,
  series: 'series',
  status: 'completed',
  finished_at: new Date(number * 1_000).toISOString(),
  vouched: { goal: true, plan: true },
  is_whole: true,
  trials,
  gate: null,
  groups: [],
  pinned: false,
  edited: false,
  ...more,
});
