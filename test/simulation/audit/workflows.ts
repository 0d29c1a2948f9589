/** However a task was retried, edited, rolled back or forked, its steps agree with the outputs that it now holds. */
import { findSubtask } from '../../../shared/domain/graph.js';
import { membersOf } from '../../../shared/domain/groups.js';
import { isDone } from '../../../shared/domain/subtask.js';
import { LOW } from '../actors/workflows.js';
import type { Run } from './run.js';

export function* workflowsFollowTheirRules({ witness, workflows, commands }: Run): Iterable<string> {
  for (const { task_id, workflow, graph, escalations, forked_from, plan } of witness.tasks) {
    const [first, ...steps] = workflows.get(workflow?.name ?? '')?.subtasks ?? [];
    const output = findSubtask(graph, first?.id ?? '')?.output;
    for (const { id, when, for_each, approval, on_reject } of steps) {
      const subtask = findSubtask(graph, id);
      // An edit makes a plain subtask of a step.
      if (!subtask?.flow || !isDone(subtask)) continue;
      if (approval && on_reject === 'fail' && !forked_from) {
        const isApproved =
          escalations.findLast(({ subtask_id }) => subtask_id === id)?.answer === 'approve' &&
          commands.some((command) => command.name === 'approval' && command.task_id === task_id);
        if (!isApproved) yield `${id} of ${task_id} completed, though no person approved it.`;
      }
      if (typeof output !== 'string') continue;
      const isLow = LOW.test(output);
      if (when && (subtask.status === 'completed') !== (isLow !== String(when).startsWith('!')))
        yield `${id} of ${task_id} is ${subtask.status}, against its condition.`;
      const items = new Set(membersOf(graph, subtask).map((member) => member.id.split('--')[1])).size;
      if (for_each && !plan.edited_by_person && items !== (isLow ? 1 : 2))
        yield `${id} of ${task_id} ran ${items} items, which its list does not have.`;
    }
  }
}
