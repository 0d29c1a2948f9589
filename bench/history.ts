/** How much sooner real workflows finish with learned durations. Every run, learned from or scored, has noise of its own. */
import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import type { Task } from '../shared/domain/task.js';
import { observe, seriesOfTask } from '../shared/learning/history/observe.js';
import { Predictor } from '../shared/learning/history/predictor.js';
import { timelineOf } from '../shared/learning/history/timeline.js';
import { normalFrom } from '../shared/learning/skills/chance.js';
import { play, SLOTS, type Order, type Step } from './history/play.js';

const EARLIER_RUNS = 5;

const {
  values,
  positionals: [folder],
} = parseArgs({
  allowPositionals: true,
  options: { seeds: { type: 'string', default: '30' }, noise: { type: 'string', default: '0.3' } },
});
if (folder === undefined) {
  console.error(
    'Give a folder of files like {"subtasks": [{"id", "depends_on", "seconds"}]}: npm run bench:history -- FOLDER',
  );
  process.exit(2);
}

const secondsOf = ({ finished_at }: Task): number => Date.parse(finished_at ?? '') / 1_000;
const mean = (numbers: readonly number[]): number =>
  numbers.reduce((sum, number) => sum + number) / numbers.length;
const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;

function vary(steps: readonly Step[], ...run: (string | number)[]): Step[] {
  return steps.map((step) => ({
    ...step,
    seconds: step.seconds * Math.exp(Number(values.noise) * normalFrom(...run, step.id)),
  }));
}

/** The predictions after each earlier run, each of which is scheduled by those before it. */
function learn(steps: readonly Step[], seed: number): ReadonlyMap<string, number>[] {
  const predictor = new Predictor();
  const stages: ReadonlyMap<string, number>[] = [];
  while (stages.length < EARLIER_RUNS) {
    const task = play(vary(steps, 'earlier', seed, stages.length), stages.at(-1) ?? 'unit');
    const run = observe(task, { journals: new Map(), outputs: new Map() });
    if (!run) throw new Error('A run taught nothing.');
    predictor.learnRun(run);
    const { workOf } = seriesOfTask(task);
    stages.push(
      new Map(task.graph.subtasks.map((subtask) => [subtask.id, predictor.predict(workOf(subtask)).seconds])),
    );
  }
  return stages;
}

function score(
  published: readonly Step[],
  seed: number,
): Record<'fifo' | 'unit' | 'first' | 'learned' | 'oracle' | 'estimate', number> {
  const stages = learn(published, seed);
  const steps = vary(published, 'scored', seed);
  const time = (order: Order = 'unit'): number => secondsOf(play(steps, order));
  const jobs = steps.map((step) => ({ ...step, priority: 0, seconds: stages.at(-1)?.get(step.id) ?? 0 }));
  return {
    fifo: time('fifo'),
    unit: time('unit'),
    first: time(stages[0]),
    learned: time(stages.at(-1)),
    oracle: time(new Map(steps.map(({ id, seconds }) => [id, seconds]))),
    estimate: timelineOf(jobs, SLOTS).seconds,
  };
}

const rows = readdirSync(folder)
  .filter((name) => name.endsWith('.json'))
  .map((name) => {
    const { subtasks } = JSON.parse(readFileSync(join(folder, name), 'utf8')) as { subtasks: Step[] };
    const scores = Array.from({ length: Number(values.seeds) }, (_, seed) => score(subtasks, seed));
    const fifo = mean(scores.map((one) => one.fifo));
    const saving = (order: keyof ReturnType<typeof score>): string =>
      percent(1 - mean(scores.map((one) => one[order])) / fifo);
    const row = {
      subtasks: subtasks.length,
      'FIFO, s': Math.round(fifo),
      'unit lengths': saving('unit'),
      'after 1 run': saving('first'),
      [`after ${EARLIER_RUNS}`]: saving('learned'),
      oracle: saving('oracle'),
      'seeds sooner': scores.filter((one) => one.learned < one.fifo).length,
      'error of estimate': percent(
        mean(scores.map(({ estimate, learned }) => Math.abs(estimate / learned - 1))),
      ),
    };
    return [basename(name, '.json'), row] as const;
  });

console.log(
  `Time saved against first-in-first-out: ${SLOTS} slots, ${values.seeds} seeds, noise ${values.noise}. Target: above 0.`,
);
console.table(Object.fromEntries(rows));
