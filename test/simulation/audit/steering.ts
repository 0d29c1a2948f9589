/** Rules of rollback, fork and plan approval. They follow the events themselves, not the state made from them. */
import { findSubtask } from '../../../shared/domain/graph.js';
import { isRefused } from '../actors/person.js';
import type { Run } from './run.js';

/** A fork builds its own package, and has no use for its source's helpers. */
const NOT_INHERITED = /^_(package|replan|coordinate)/;
/** Whether a child is inherited goes by its parent. */
const CHILD = /^_(delegate|consult)/;

const upTo = (done: readonly string[], point: string): string[] => done.slice(0, done.indexOf(point) + 1);

export function* keptWorkIsReused({ storage, witness }: Run): Iterable<string> {
  const timelines = new Map<string, { step: number; done: string[] }[]>();
  for (const [taskId, commits] of storage.ledgers) {
    const { forked_from: source } = witness.taskAt(taskId)!;
    const timeline: { step: number; done: string[] }[] = [];
    let done: string[] = [];
    for (const { step, events } of commits) {
      for (const event of events) {
        if (event.type === 'subtask.completed' && !CHILD.test(event.subtask_id))
          done = [...done, event.subtask_id];
        if (event.type === 'task.rolled_back') done = upTo(done, event.subtask_id);
        if (event.type === 'subtask.queued' && done.includes(event.subtask_id))
          yield `${event.subtask_id} of ${taskId} ran again, though its result was to be kept.`;
      }
      timeline.push({ step, done });
    }
    timelines.set(taskId, timeline);
    if (!source) continue;

    // The source may have been rolled back while the fork was on its way, so any earlier moment of it will do.
    const isInherited = timelines.get(source.task_id)!.some(({ step, done: had }) => {
      const kept = upTo(had, source.subtask_id).filter((id) => !NOT_INHERITED.test(id));
      return (
        step < timeline[0]!.step && had.includes(source.subtask_id) && `${kept}` === `${timeline[0]!.done}`
      );
    });
    if (!isInherited) yield `${taskId} did not begin with the results that its source had.`;
  }
}

export function* plansAwaitApproval({ storage, witness, commands }: Run): Iterable<string> {
  for (const { task_id, graph } of witness.tasks.filter(({ approvals }) => approvals.includes('plan'))) {
    const approvals = commands.filter(
      (command) => command.name === 'plan_approval' && command.task_id === task_id && !isRefused(command),
    );
    const begun = new Set<string>();
    let isApproved = false;
    for (const { step, events } of storage.ledgers.get(task_id)!) {
      for (const event of events) {
        if (event.type === 'plan.approved')
          isApproved = approvals.some(({ sentStep, endedStep }) => sentStep < step && step <= endedStep);
        if (event.type === 'plan.edited' && event.by === 'planner') isApproved = false;
        if (event.type !== 'subtask.queued' || begun.has(event.execution_id)) continue;
        begun.add(event.execution_id);
        if (!isApproved && findSubtask(graph, event.subtask_id)!.kind === 'work')
          yield `${event.subtask_id} of ${task_id} began before a person had approved the plan.`;
      }
    }
  }
}
