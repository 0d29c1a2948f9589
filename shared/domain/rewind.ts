/** Going back to the moment when a subtask completed: in the same task, or in a new one. */
import { lineageOf } from './children.js';
import type { Decision } from './decision.js';
import { cancelSubtasks, closeEscalations } from './endings.js';
import { currentRound, recordStage } from './gate.js';
import { findSubtask } from './graph.js';
import { rewired, withdrawnMembers } from './groups.js';
import { wrongState } from './guards.js';
import { DEFAULTS } from './limits.js';
import {
  isAuxiliary,
  isDone,
  isOpen,
  isPlanned,
  isRelease,
  openExecution,
  specOf,
  type Subtask,
} from './subtask.js';
import { isFinished, openEscalations, type Task } from './task.js';

/** The subtasks that had completed by the time that this one did, in the order in which they did. */
function completedBy({ graph }: Task, point: Subtask): Subtask[] {
  if (point.status !== 'completed')
    throw wrongState(`Subtask "${point.id}" is ${point.status}. Choose one that has completed.`);
  if (point.kind === 'baseline')
    throw wrongState(`Subtask "${point.id}" comes before all work. Start a new task instead.`);
  if (point.origin)
    throw wrongState(
      `Subtask "${point.id}" is part of "${point.origin.parent}". Choose that, or one before it.`,
    );
  const wasDone = (subtask: Subtask): boolean => isDone(subtask) && subtask.completion <= point.completion;
  return graph.subtasks
    .filter((subtask) => lineageOf(graph, subtask).every(wasDone))
    .sort((a, b) => a.completion - b.completion);
}

/** Leaves the task paused, so that its plan can be edited before it goes on. What was spent stays spent. */
export function rollBack(decision: Decision, point: Subtask): void {
  const { task } = decision;
  const kept = new Set(completedBy(task, point));
  // A lock that stayed would keep the undone holders out, and hand on their files.
  const hasBegun = (subtask: Subtask): boolean =>
    subtask.status !== 'pending' || openExecution(subtask) !== undefined || subtask.lock_number !== null;
  const withdrawn = withdrawnMembers(task.graph, kept);
  const stays = (subtask: Subtask): boolean => isPlanned(subtask) && !withdrawn.has(subtask);
  const undone = task.graph.subtasks.filter(
    (subtask) => !subtask.retired && !kept.has(subtask) && (!stays(subtask) || hasBegun(subtask)),
  );
  const keepsPackage = isRelease(point);
  const undoesOverride = task.gate.override !== null && !keepsPackage;
  if (undone.length === 0 && (task.status === 'completed' || task.status === 'paused') && !undoesOverride)
    return;

  if (isFinished(task)) decision.record({ type: 'task.reopened' });
  cancelSubtasks(decision, undone.filter(isOpen), 'It was rolled back.');
  closeEscalations(decision, openEscalations(decision.task));
  const idsOf = (subtasks: Subtask[]): string[] => subtasks.map(({ id }) => id);
  decision.record({
    type: 'task.rolled_back',
    subtask_id: point.id,
    reset: idsOf(undone.filter(stays)),
    retired: idsOf(undone.filter((subtask) => !stays(subtask))),
    last_round: currentRound(task) + DEFAULTS.gateRounds,
  });
  if (!point.validation && !point.review && !keepsPackage) recordStage(decision, 'implemented');
  if (decision.task.status !== 'paused') decision.record({ type: 'task.paused' });
}

/** Gives a new task the source's plan, and the results that it had at that point. They cost nothing again. */
export function inherit(decision: Decision, source: Task, point: Subtask): void {
  // The package is built afresh, since its manifest gives the task's own cost. A fork publishes nothing.
  const results = completedBy(source, point).filter(
    (subtask) => !isAuxiliary(subtask) && !isRelease(subtask),
  );
  const kept = new Set(results);
  const gone = new Set([...withdrawnMembers(source.graph, kept)].map(({ id }) => id));
  const subtasks = source.graph.subtasks
    .filter((subtask) => (isPlanned(subtask) && !gone.has(subtask.id)) || kept.has(subtask))
    .map((subtask) => rewired(source.graph, subtask, gone));
  decision.record({ type: 'subtasks.added', subtasks: subtasks.map(specOf) });
  decision.record({ type: 'work.designed', subtask_ids: subtasks.filter(isPlanned).map(({ id }) => id) });
  for (const result of results) {
    const { id: subtask_id, output, workspace, wrote_files, handoff, validation, review } = result;
    if (result.bypassed) {
      decision.record({ type: 'subtask.skipped', subtask_id, reason: result.last_error ?? '' });
      continue;
    }
    if (result.claims && result.claimed_in)
      decision.record({ type: 'subtask.claimed', subtask_id, patterns: result.claims });
    decision.record({
      type: 'subtask.completed',
      subtask_id,
      output: output ?? '',
      workspace,
      wrote_files,
      ...(handoff && { handoff }),
    });
    if (validation) decision.record({ type: 'gate.validated', subtask_id, validation });
    if (review) decision.record({ type: 'gate.reviewed', subtask_id, review });
  }
  const senders = new Set<string | null>([null, ...results.map(({ id }) => id)]);
  for (const { at, key, ...message } of source.mail.messages)
    // A child that is not inherited leaves its id free for another.
    if (
      senders.has(message.from) &&
      (senders.has(message.to) || !findSubtask(source.graph, message.to)?.origin)
    )
      decision.record({ type: 'message.sent', message });
  if (source.baseline !== null) decision.record({ type: 'gate.baselined', baseline: source.baseline });
  recordStage(decision, 'implemented');
  if (source.plan.edited_by_person)
    decision.record({ type: 'plan.edited', subtasks: [], removed: [], by: 'person' });
  const round = currentRound(decision.task);
  if (round > 0)
    decision.record({ type: 'gate.extended', last_round: round + DEFAULTS.gateRounds, guidance: null });
}
