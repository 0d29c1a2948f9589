import { MusterError } from '../errors.js';
import { resolve } from './answers.js';
import { charge, decideStarved, easeThrottles } from './budget.js';
import { decideTurnReport } from './chat-turns.js';
import { asSubtask, findTurn } from './chat.js';
import { expand } from './decide-flow.js';
import type { Decision } from './decision.js';
import { recordDenials } from './denial.js';
import { failAttempt, revoke } from './endings.js';
import { coordinatorOf, isForPersonOnly } from './escalation.js';
import { isVerified } from './evidence.js';
import { recordStage } from './gate.js';
import { findSubtask } from './graph.js';
import { grant, releaseLocks } from './locks.js';
import { asPlannerSees, editPlan, revisionOf } from './plan-changes.js';
import type { SubtaskSpec } from './plan.js';
import type { Completed, Outcome, Report } from './report.js';
import { recordSandboxUse } from './sandbox-use.js';
import { dispatch } from './schedule.js';
import { excerpt } from './stored-text.js';
import { isActive, isAuxiliary, isPlanned, type Subtask } from './subtask.js';
import { openEscalations } from './task.js';
import { beginWait } from './waits.js';

/** Work that kills its worker every time must not be recovered for ever. */
const MAX_CRASHES = 10;
const MAX_REASON_CHARACTERS = 1_000;

export function decideReport(decision: Decision, report: Report): void {
  if (report.type === 'woken') return;
  if (report.type === 'locks_granted') {
    releaseLocks(decision);
    return report.numbers.forEach((number) => grant(decision, number));
  }
  if (report.type === 'project_warning') {
    return decision.record({
      type: 'budget.warning',
      scope: 'project',
      agent: null,
      spent: report.spent,
      cap: report.cap,
    });
  }
  const { subtask_id, execution_id } = report;
  const turn = findTurn(decision.task, subtask_id);
  const subtask = turn ? asSubtask(turn) : findSubtask(decision.task.graph, subtask_id);
  if (!subtask) return;

  if ('usage' in report) charge(decision, subtask, execution_id, report.usage, report.model);
  if ('denials' in report && !turn) recordDenials(decision, subtask, execution_id, report.denials);
  if ('sandbox' in report && !turn) recordSandboxUse(decision, subtask, execution_id, report.sandbox);
  if (isLastWord(report) && decision.task.revoked.some((revoked) => revoked.execution_id === execution_id)) {
    decision.record({ type: 'execution.closed', subtask_id, execution_id });
  }
  // Queues redeliver and workers outlive their leases. Such a report is charged, and nothing more.
  if (!isActive(subtask) || report.generation !== subtask.generation) return;
  if (turn) return decideTurnReport(decision, turn, report);

  switch (report.type) {
    case 'started':
      if (subtask.status === 'queued')
        decision.record({ type: 'subtask.started', subtask_id, model: report.model });
      return;
    case 'progressed': {
      const isNew = report.usage.calls > (subtask.executions.at(-1)?.usage.calls ?? 0);
      if (isNew)
        decision.record({
          type: 'execution.progressed',
          subtask_id,
          execution_id,
          activity: report.activity,
        });
      return;
    }
    case 'ended':
      return decideOutcome(decision, subtask, report.outcome);
    case 'lost':
      if (report.crashed && subtask.crashes >= MAX_CRASHES) {
        revoke(decision, subtask);
        return failAttempt(
          decision,
          subtask,
          `Its worker died ${MAX_CRASHES + 1} times. See the logs.`,
          true,
        );
      }
      decision.record({ type: 'subtask.recovered', subtask_id, crashed: report.crashed });
      return dispatch(decision, subtask);
    case 'undeliverable':
      revoke(decision, subtask);
      decision.record({ type: 'subtask.dead_lettered', subtask_id });
      return failAttempt(decision, subtask, `Its dispatch failed on every delivery: ${report.error}`, false);
  }
}

/** After any other outcome, a later generation may still have added calls to the same execution. */
function isLastWord(report: Report): boolean {
  return (
    report.type === 'ended' &&
    ['stopped', 'completed', 'failed', 'declined', 'skipped', 'expanded'].includes(report.outcome.kind)
  );
}

function decideOutcome(decision: Decision, subtask: Subtask, outcome: Outcome): void {
  const subtask_id = subtask.id;
  switch (outcome.kind) {
    case 'completed':
      easeThrottles(decision, subtask);
      return complete(decision, subtask, outcome);
    case 'failed':
      return failAttempt(decision, subtask, outcome.error, outcome.retryable);
    case 'skipped':
      return decision.record({ type: 'subtask.skipped', subtask_id, reason: outcome.reason });
    case 'expanded':
      return expand(decision, subtask, outcome.subtasks);
    case 'escalated':
      return escalate(decision, subtask, outcome);
    case 'waiting':
      return beginWait(decision, subtask, outcome);
    case 'declined': {
      const reason = excerpt(outcome.reason, MAX_REASON_CHARACTERS);
      return decision.record({
        type: 'subtask.declined',
        subtask_id,
        agent: subtask.agent,
        reason,
        to: outcome.to,
      });
    }
    case 'deferred': {
      const not_before = outcome.until_ms > decision.nowMs ? new Date(outcome.until_ms).toISOString() : null;
      return decision.record({ type: 'subtask.deferred', subtask_id, reason: outcome.reason, not_before });
    }
    case 'starved':
      return decideStarved(decision, subtask, outcome);
    case 'stopped':
      return failAttempt(decision, subtask, 'Its execution was stopped.', true);
  }
}

function escalate(
  decision: Decision,
  subtask: Subtask,
  outcome: Extract<Outcome, { kind: 'escalated' }>,
): void {
  const { reason: kind, request_id, question, options = [], priority = 'normal', fallback } = outcome;
  // A helper's trouble is not worth a person's time: the task goes on without it.
  if (isAuxiliary(subtask)) return failAttempt(decision, subtask, question, false);

  const { coordinator, deadline_seconds } = decision.task.escalation_policy;
  const assignee =
    coordinator && kind !== 'refusal' && kind !== 'runner' && !isForPersonOnly(kind)
      ? 'coordinator'
      : 'person';
  // The user's own deadline, and what is to happen at it, come before the agent's.
  const assumption = fallback &&
    deadline_seconds === null && {
      deadline: decision.timeIn(fallback.after_seconds * 1_000),
      default_action: { type: 'answer', answer: fallback.answer } as const,
    };
  decision.record({ type: 'subtask.blocked', subtask_id: subtask.id });
  decision.escalate({
    kind,
    subtask_id: subtask.id,
    request_id,
    question,
    options,
    priority,
    assignee,
    ...assumption,
  });
}

function settle(decision: Decision, subtaskId: string, { answer, output }: Completed): void {
  const escalation = openEscalations(decision.task).find(({ id }) => coordinatorOf(id) === subtaskId);
  if (!escalation) return;
  if (answer !== undefined) return resolve(decision, escalation, answer, 'coordinator');
  const note = typeof output === 'string' ? output : null;
  decision.record({ type: 'escalation.passed_on', escalation_id: escalation.id, by: 'coordinator', note });
}

function revise(decision: Decision, specs: readonly SubtaskSpec[]): void {
  try {
    editPlan(
      decision,
      revisionOf(decision.task.graph.subtasks.filter(isPlanned).map(asPlannerSees), specs),
      'planner',
    );
  } catch (error) {
    // A person has steered the task since the planner saw it, and their word stands.
    if (!(error instanceof MusterError)) throw error;
  }
}

function complete(decision: Decision, { id: subtask_id, kind, target }: Subtask, result: Completed): void {
  const { output, workspace, wrote_files, handoff } = result;
  decision.record({
    type: 'subtask.completed',
    subtask_id,
    output,
    workspace,
    wrote_files,
    ...(handoff && { handoff }),
    ...(result.cache && { cache: result.cache }),
  });

  if (kind === 'baseline' && result.baseline)
    decision.record({ type: 'gate.baselined', baseline: result.baseline });
  if (kind === 'plan' && result.plan) acceptPlan(decision, result.plan);
  if (kind === 'replan' && result.plan) revise(decision, result.plan);
  if (kind === 'coordinate') settle(decision, subtask_id, result);
  if (kind === 'work' && wrote_files)
    decision.record({ type: 'work.implemented', subtask_ids: [subtask_id] });
  // A change voids the evidence for every author's work.
  if (kind === 'mend') recordStage(decision, 'implemented');
  if (kind === 'validate' && result.validation) {
    decision.record({ type: 'gate.validated', subtask_id, validation: result.validation });
    if (isVerified(result.validation)) recordStage(decision, 'verified');
  }
  if (kind === 'review' && result.review) {
    decision.record({ type: 'gate.reviewed', subtask_id, review: result.review });
    recordStage(decision, 'reviewed');
  }
  if (kind === 'package' && result.package)
    decision.record({ type: 'package.released', package: result.package });
  if (target)
    decision.record({
      type: 'task.published',
      subtask_id,
      to: target.to,
      url: result.published?.url ?? null,
    });
}

export function acceptPlan(decision: Decision, subtasks: SubtaskSpec[]): void {
  decision.record({ type: 'subtasks.added', subtasks });
  decision.record({ type: 'work.designed', subtask_ids: subtasks.map(({ id }) => id) });
}
