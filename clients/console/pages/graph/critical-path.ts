import type { Subtask } from '../../../sdk/index.js';

type Timed = Pick<Subtask, 'id' | 'depends_on' | 'parent' | 'started_at' | 'finished_at'>;

function lastToEnd(subtasks: readonly Timed[]): Timed | undefined {
  // One that still runs ends after all others. Of several, that which began first has held the task longest.
  const endOf = ({ started_at, finished_at }: Timed): number =>
    finished_at ? Date.parse(finished_at) : Number.MAX_SAFE_INTEGER - Date.parse(started_at ?? '');
  return subtasks
    .filter(({ started_at }) => started_at !== null)
    .reduce<Timed | undefined>((last, one) => (last && endOf(last) > endOf(one) ? last : one), undefined);
}

/** The chain that has decided how long the task took so far: from the last to end, back through what each waited for last. */
export function criticalPath(subtasks: readonly Timed[]): string[] {
  const byId = new Map(subtasks.map((subtask) => [subtask.id, subtask]));
  const path: string[] = [];
  // A child's time is part of its parent's.
  let step = lastToEnd(subtasks.filter(({ parent }) => parent === null));
  for (; step; step = lastToEnd(step.depends_on.flatMap((id) => byId.get(id) ?? []))) path.push(step.id);
  return path.reverse();
}

/** Nothing is said to depend on the baseline or the planner, but what follows them does wait for them. */
export function withOpening(subtasks: readonly Subtask[]): Subtask[] {
  let opening: string | undefined;
  return subtasks.map((subtask) => {
    const { id, kind, depends_on, parent } = subtask;
    const linked =
      opening && !parent && depends_on.length === 0 ? { ...subtask, depends_on: [opening] } : subtask;
    if (kind === 'baseline' || kind === 'plan') opening = id;
    return linked;
  });
}
