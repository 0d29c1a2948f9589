/** Shows the planner how tasks with goals like its own were planned, where the work then succeeded. */
import type { Adviser } from '../advice.js';
import { readHistory } from './history.js';
import { hasSucceeded, planOf, distinctWordsOf, type Run } from './run.js';

const MAX_PLANS = 3;
const MAX_STEPS = 12;
const MAX_GOAL_COMPARED = 1_000;
/** The least cosine between two goals' words, each weighted by its rarity. */
const LEAST_LIKENESS = 0.25;

const isExample = (run: Run): boolean =>
  run.status === 'completed' &&
  run.is_whole &&
  run.trials.every(hasSucceeded) &&
  planOf(run).length <= MAX_STEPS;

/** The likest first, after any that are pinned, and one for each shape of plan. */
export function similarRuns(
  runs: readonly Run[],
  goal: string,
  agents: { has(name: string): boolean },
): Run[] {
  const goals = runs.map((run) => ({ run, words: distinctWordsOf(run.goal) }));
  const counts = new Map<string, number>();
  for (const { words } of goals) for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
  const weightOf = (words: readonly string[]): number =>
    words.reduce((sum, word) => sum + Math.log(2 + runs.length / (1 + (counts.get(word) ?? 0))) ** 2, 0);
  const wanted = new Set(distinctWordsOf(goal.slice(0, MAX_GOAL_COMPARED)));
  const wantedWeight = weightOf([...wanted]);

  const ranked = goals
    .filter(({ run }) => isExample(run) && planOf(run).every(({ agent }) => agents.has(agent)))
    .map(({ run, words }) => ({
      run,
      likeness:
        weightOf(words.filter((word) => wanted.has(word))) / Math.sqrt(weightOf(words) * wantedWeight),
    }))
    .filter(({ likeness }) => likeness >= LEAST_LIKENESS)
    .reverse()
    .sort((a, b) => Number(b.run.pinned) - Number(a.run.pinned) || b.likeness - a.likeness);
  const byShape = new Map<string, Run>();
  for (const { run } of ranked) {
    const shape = describeSteps(run, false);
    if (!byShape.has(shape)) byShape.set(shape, run);
    if (byShape.size === MAX_PLANS) break;
  }
  return [...byShape.values()];
}

/** Steps go by number, since an id is text too. */
function describeSteps(run: Run, withInstructions: boolean): string {
  const plan = planOf(run);
  const numbers = new Map(plan.map(({ id }, index) => [id, index + 1]));
  const steps = plan.map(({ agent, depends_on, wording }, index) => {
    const after = depends_on.flatMap((id) => numbers.get(id) ?? []).join(' and ');
    const text = withInstructions ? `: ${JSON.stringify(wording.start)}` : '';
    return `(${index + 1}) ${agent}${after && `, after ${after}`}${text}`;
  });
  return steps.join('; ');
}

export const similarPlans: Adviser = async ({ execution, storage, agents, phrase }, { practice }) => {
  const { kind, goal } = execution.dispatch;
  // Practice measures the library of experience, so nothing else may differ between its runs.
  if (practice || (kind !== 'plan' && kind !== 'replan')) return [];
  const { runs } = await readHistory(storage, execution.task.project);
  return similarRuns(runs, goal, await agents.roles()).map((run) => ({
    id: run.task_id,
    text: phrase('similar_plan', {
      goal: run.vouched.goal ? ` (${JSON.stringify(run.goal)})` : '',
      steps: describeSteps(run, run.vouched.plan),
    }),
    ...(run.pinned && { pinned: true }),
  }));
};
