/** How an escalation ends, and what that does to the work that waited for it. */
import type { Decision } from './decision.js';
import { cancelSubtasks, endTask, failAttempt } from './endings.js';
import { coordinatorOf, isForPersonOnly, type Actor, type Escalation } from './escalation.js';
import { approves } from './flow.js';
import { currentRound, evidenceOf, sendBack } from './gate.js';
import { findSubtask, subtaskOf } from './graph.js';
import { wrongState } from './guards.js';
import { DEFAULTS } from './limits.js';
import { askPlanner } from './plan-changes.js';
import { excerpt } from './stored-text.js';
import { isOpen } from './subtask.js';
import { isFinished, openEscalations } from './task.js';

export const says = (answer: string, word: string): boolean =>
  answer.trim().toLowerCase().replace(/[.!]$/, '') === word;

function requireStillOpen({ status }: Escalation): void {
  if (status !== 'open')
    throw wrongState(
      `The escalation is ${status}${status === 'resolved' ? ' already, in another way' : ''}.`,
    );
}

function relieveCoordinator(decision: Decision, { id }: Escalation): void {
  const coordinator = findSubtask(decision.task.graph, coordinatorOf(id));
  if (coordinator && isOpen(coordinator))
    cancelSubtasks(decision, [coordinator], 'The escalation has ended.');
}

export function acknowledge(decision: Decision, escalation: Escalation): void {
  if (escalation.history.some(({ action }) => action === 'acknowledged')) return;
  requireStillOpen(escalation);
  decision.record({
    type: 'escalation.acknowledged',
    escalation_id: escalation.id,
    by: 'person',
    note: null,
  });
}

export function resolve(decision: Decision, escalation: Escalation, answer: string, by: Actor): void {
  const { id, kind, subtask_id, request_id } = escalation;
  if (escalation.status === 'resolved' && escalation.answer === answer) return;
  requireStillOpen(escalation);
  if (by !== 'person' && isForPersonOnly(kind)) throw wrongState('Only a person may answer this escalation.');
  decision.record({ type: 'escalation.resolved', escalation_id: id, by, note: answer });
  relieveCoordinator(decision, escalation);

  if (kind === 'lock') return;
  const isApproval = kind === 'plan_approval' || kind === 'package_approval';
  if (isApproval && says(answer, 'reject')) {
    endTask(decision, {
      type: 'task.failed',
      error: `A person rejected the ${kind === 'plan_approval' ? 'plan' : 'package'}.`,
    });
  } else if (subtask_id === null) {
    if (approves(answer)) decision.record({ type: 'plan.approved' });
    else askPlanner(decision, answer, null);
  } else if (isApproval && approves(answer)) {
    decision.record({
      type: 'gate.approved',
      files_sha256: evidenceOf(decision.task).validation?.files_sha256 ?? '',
    });
  } else if (isApproval || kind === 'gate') {
    decision.record({
      type: 'gate.extended',
      last_round: currentRound(decision.task) + DEFAULTS.gateRounds,
      guidance: answer,
    });
    sendBack(decision, subtaskOf(decision.task.graph, subtask_id));
  } else {
    decision.record({
      type: 'subtask.unblocked',
      subtask_id,
      answer: request_id === null ? null : { request_id, text: answer },
    });
  }
}

/** Releases the files as they are. Only a person's command leads here, and the manifest will say so. */
export function overrideGate(decision: Decision, escalation: Escalation, reason: string): void {
  const { gate } = decision.task;
  if (escalation.kind !== 'gate')
    throw wrongState(
      `The escalation is of the kind "${escalation.kind}". Only a shut gate can be overridden.`,
    );
  if (escalation.answer === reason && gate.override?.reason === reason) return;
  requireStillOpen(escalation);
  decision.record({ type: 'escalation.resolved', escalation_id: escalation.id, by: 'person', note: reason });
  const files_sha256 = evidenceOf(decision.task).validation?.files_sha256 ?? '';
  decision.record({ type: 'gate.overridden', override: { files_sha256, reason } });
}

/** An agent's own question can go unanswered, and for a permission that is a no. Anything else was in the way, so its work fails. */
export function dismiss(decision: Decision, escalation: Escalation, by: Actor): void {
  const { id, kind, subtask_id, request_id, question } = escalation;
  if (escalation.status === 'dismissed') return;
  requireStillOpen(escalation);
  decision.record({ type: 'escalation.dismissed', escalation_id: id, by, note: null });
  relieveCoordinator(decision, escalation);

  const error = `An escalation was ${by === 'deadline' ? 'not answered in time' : 'dismissed'}: ${excerpt(question, 1_500)}`;
  if (subtask_id === null || request_id === null) endTask(decision, { type: 'task.failed', error });
  else if (kind === 'question' || kind === 'permission')
    decision.record({ type: 'subtask.unblocked', subtask_id, answer: { request_id, text: null } });
  else failAttempt(decision, subtaskOf(decision.task.graph, subtask_id), error, false);
}

/** Acts on deadlines that have passed, and hands a person what the coordinator has left unsettled. */
export function tendEscalations(decision: Decision): void {
  for (const { id } of openEscalations(decision.task)) {
    const escalation = decision.task.escalations.find((candidate) => candidate.id === id);
    if (isFinished(decision.task) || escalation?.status !== 'open') continue;
    const { deadline, default_action: action, assignee } = escalation;

    if (deadline !== null && deadline <= decision.at) {
      if (action.type === 'answer') resolve(decision, escalation, action.answer, 'deadline');
      else if (action.type === 'dismiss') dismiss(decision, escalation, 'deadline');
      else endTask(decision, { type: 'task.cancelled' });
    } else if (assignee === 'coordinator') {
      const coordinator = subtaskOf(decision.task.graph, coordinatorOf(id));
      if (!isOpen(coordinator))
        decision.record({
          type: 'escalation.passed_on',
          escalation_id: id,
          by: 'coordinator',
          note: coordinator.last_error,
        });
    }
  }
}
