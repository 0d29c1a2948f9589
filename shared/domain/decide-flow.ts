/** What follows when a worker finds that a group has a round of members to run. */
import { describeProblems } from '../errors.js';
import type { Decision } from './decision.js';
import { failAttempt } from './endings.js';
import { findSubtask } from './graph.js';
import { membersOf } from './groups.js';
import { editProblems } from './plan-changes.js';
import type { SubtaskSpec } from './plan.js';
import { isPlanned, type Subtask } from './subtask.js';

/** The round's first members get what the group was given, and all that the round before made. */
export function expand(decision: Decision, group: Subtask, round: readonly SubtaskSpec[]): void {
  const { graph } = decision.task;
  const number = round[0]?.member?.round ?? 1;
  const older = membersOf(graph, group).filter(({ member }) => (member?.round ?? 0) < number - 1);
  const outdated = new Set(older.map(({ id }) => id));
  const given = group.depends_on.filter((id) => !outdated.has(id));
  const subtasks = round.map((spec) => (spec.depends_on.length > 0 ? spec : { ...spec, depends_on: given }));

  const taken = subtasks.find(({ id }) => findSubtask(graph, id)?.retired === false);
  const problem = taken
    ? `the id "${taken.id}" is taken; remove that subtask from the plan`
    : describeProblems(editProblems(graph.subtasks.filter(isPlanned), { subtasks, remove: [] }));
  if (problem) return failAttempt(decision, group, `Its subtasks cannot be added: ${problem}.`, false);
  decision.record({ type: 'subtask.expanded', subtask_id: group.id, subtasks });
}
