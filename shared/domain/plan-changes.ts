/** Changing a plan under way: by a person's edit, or by the planner after a failure. */
import { invalidInput, type Problem } from '../errors.js';
import type { Decision } from './decision.js';
import { reconcileSkips } from './endings.js';
import { findSubtask, openingStep } from './graph.js';
import { withoutMembers } from './groups.js';
import { wrongState } from './guards.js';
import { DEFAULTS, LIMITS } from './limits.js';
import { graphProblems, type SubtaskSpec } from './plan.js';
import { isActive, isDone, isGateStep, isPlanned, openExecution, specOf, type Subtask } from './subtask.js';
import type { Task } from './task.js';

export interface PlanEdit {
  /** Each is added, or replaces the subtask with its id. */
  readonly subtasks: readonly SubtaskSpec[];
  readonly remove: readonly string[];
}

function requireEditable(subtask: Subtask): void {
  if (subtask.kind !== 'work' && subtask.kind !== 'flow')
    throw wrongState(`Subtask "${subtask.id}" is the core's own, so it cannot be edited.`);
  if (subtask.retired)
    throw wrongState(`Subtask "${subtask.id}" was removed after it had run. Use another id.`);
  if (isDone(subtask) || isActive(subtask) || openExecution(subtask)) {
    throw wrongState(
      `Subtask "${subtask.id}" has started and is ${subtask.status}. Cancel it, or roll back, before editing it.`,
    );
  }
}

/** What would be wrong with the plan after the edit. Fields are counted in `edit.subtasks`. */
export function editProblems(
  plan: readonly Pick<SubtaskSpec, 'id' | 'depends_on'>[],
  edit: PlanEdit,
): Problem[] {
  const gone = new Set([...edit.remove, ...edit.subtasks.map(({ id }) => id)]);
  const after = [...edit.subtasks, ...plan.filter(({ id }) => !gone.has(id))];
  if (after.length > LIMITS.subtasks)
    return [{ field: 'subtasks', message: `would make a plan of more than ${LIMITS.subtasks} subtasks` }];
  return graphProblems(after, (index) =>
    index < edit.subtasks.length ? `subtasks[${index}]` : `subtask "${after[index]?.id ?? ''}"`,
  );
}

/** A newer prediction, or another reason for the same agent, does not make a subtask a different one. */
function writtenPartOf(subtask: SubtaskSpec): string {
  const { routing, predicted, ...written } = specOf(subtask);
  return JSON.stringify(written);
}

export function editPlan(decision: Decision, edit: PlanEdit, by: 'person' | 'planner'): void {
  const { graph, status } = decision.task;
  const isSame = (spec: SubtaskSpec, subtask: Subtask | undefined): boolean =>
    subtask !== undefined && !subtask.retired && writtenPartOf(spec) === writtenPartOf(subtask);
  const subtasks = edit.subtasks.filter((spec) => !isSame(spec, findSubtask(graph, spec.id)));
  const removed = [...new Set(edit.remove)].filter((id) => findSubtask(graph, id)?.retired === false);
  if (subtasks.length + removed.length === 0) return;

  const plan = graph.subtasks.filter(isPlanned);
  if (status === 'cancelled' || plan.length === 0)
    throw wrongState(`The task is ${status}, so it has no plan to edit.`);
  if (status === 'completed' || graph.subtasks.some(isGateStep)) {
    throw wrongState(
      `The task is ${status}, and its plan has been carried out. Roll back or fork, then edit.`,
    );
  }
  for (const id of [...removed, ...subtasks.map((spec) => spec.id)]) {
    const subtask = findSubtask(graph, id);
    if (subtask) requireEditable(subtask);
  }
  const gone = new Set(removed);
  const both = edit.subtasks.find(({ id }) => edit.remove.includes(id));
  const problems = both
    ? [{ field: 'remove', message: `"${both.id}" is also in subtasks; give it in one place` }]
    : editProblems(
        plan.map((subtask) => withoutMembers(graph, subtask, gone)),
        edit,
      );
  if (problems.length > 0) throw invalidInput(problems);

  if (status === 'failed') decision.record({ type: 'task.reopened' });
  decision.record({ type: 'plan.edited', subtasks, removed, by });
  if (subtasks.length > 0)
    decision.record({ type: 'work.designed', subtask_ids: subtasks.map(({ id }) => id) });
  reconcileSkips(decision);
}

export function mayRevise({ revise_plan, plan, graph }: Task): boolean {
  const isWrittenByPlanner = openingStep(graph, 'plan') !== undefined && !plan.edited_by_person;
  return (revise_plan ?? isWrittenByPlanner) && plan.revised_for.length < DEFAULTS.planRevisions;
}

/** `cause` is the failed execution, or null when a person asks. */
export function askPlanner(decision: Decision, reason: string, cause: string | null): void {
  const count = decision.task.graph.subtasks.filter(({ kind }) => kind === 'replan').length;
  decision.record({ type: 'plan.revision_requested', cause });
  decision.addSubtask({
    id: `_replan-${count + 1}`,
    kind: 'replan',
    role: 'planner',
    instructions: reason,
    max_attempts: 1,
  });
}

/** What a condition skipped is not work that is left. */
export function asPlannerSees(subtask: Subtask): Subtask {
  return subtask.bypassed ? { ...subtask, status: 'completed' } : subtask;
}

/** The planner gives all the work that is left. What has completed stays as it is. */
export function revisionOf(
  plan: readonly Pick<Subtask, 'id' | 'status'>[],
  specs: readonly SubtaskSpec[],
): PlanEdit {
  const done = new Set(plan.filter(({ status }) => status === 'completed').map(({ id }) => id));
  const given = new Set(specs.map(({ id }) => id));
  return {
    subtasks: specs.filter(({ id }) => !done.has(id)),
    remove: plan.map(({ id }) => id).filter((id) => !done.has(id) && !given.has(id)),
  };
}
