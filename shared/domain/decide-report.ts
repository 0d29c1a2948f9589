import { charge, decideStarved } from './budget.js';
import type { Decision } from './decision.js';
import { failAttempt, revoke } from './endings.js';
import { isVerified } from './evidence.js';
import { recordStage } from './gate.js';
import { findSubtask } from './graph.js';
import type { SubtaskSpec } from './plan.js';
import type { Completed, Outcome, Report } from './report.js';
import { dispatch } from './schedule.js';
import { isActive, type Subtask } from './subtask.js';

/** Work that kills its worker every time must not be recovered for ever. */
const MAX_CRASHES = 10;

export function decideReport(decision: Decision, report: Report): void {
  if (report.type === 'woken') return;
  const { subtask_id, execution_id } = report;
  const subtask = findSubtask(decision.task.graph, subtask_id);
  if (!subtask) return;

  if ('usage' in report) charge(decision, subtask, execution_id, report.usage);
  if (isLastWord(report) && decision.task.revoked.some((revoked) => revoked.execution_id === execution_id)) {
    decision.record({ type: 'execution.closed', subtask_id, execution_id });
  }
  // Queues redeliver and workers outlive their leases. Such a report is charged, and nothing more.
  if (!isActive(subtask) || report.generation !== subtask.generation) return;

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
      return failAttempt(
        decision,
        subtask,
        'Its worker threw on every delivery of the dispatch. See the logs.',
        false,
      );
  }
}

/** After any other outcome, a later generation may still have added calls to the same execution. */
function isLastWord(report: Report): boolean {
  return report.type === 'ended' && ['stopped', 'completed', 'failed'].includes(report.outcome.kind);
}

function decideOutcome(decision: Decision, subtask: Subtask, outcome: Outcome): void {
  const subtask_id = subtask.id;
  switch (outcome.kind) {
    case 'completed':
      return complete(decision, subtask, outcome);
    case 'failed':
      return failAttempt(decision, subtask, outcome.error, outcome.retryable);
    case 'escalated': {
      const { reason: kind, request_id, question } = outcome;
      decision.record({ type: 'subtask.blocked', subtask_id });
      return decision.escalate({ kind, subtask_id, request_id, question });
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

function complete(decision: Decision, { id: subtask_id, kind }: Subtask, result: Completed): void {
  const { output, workspace, wrote_files } = result;
  decision.record({ type: 'subtask.completed', subtask_id, output, workspace, wrote_files });

  if (kind === 'plan' && result.plan) acceptPlan(decision, result.plan);
  if (kind === 'work' && wrote_files)
    decision.record({ type: 'work.implemented', subtask_ids: [subtask_id] });
  // A change voids the evidence for every author's work.
  if (kind === 'mend') recordStage(decision, 'implemented');
  if (kind === 'validate' && result.validation) {
    decision.record({ type: 'gate.validated', validation: result.validation });
    if (isVerified(result.validation)) recordStage(decision, 'verified');
  }
  if (kind === 'review' && result.review) {
    decision.record({ type: 'gate.reviewed', review: result.review });
    recordStage(decision, 'reviewed');
  }
  if (kind === 'package' && result.package)
    decision.record({ type: 'package.released', package: result.package });
}

export function acceptPlan(decision: Decision, subtasks: SubtaskSpec[]): void {
  decision.record({ type: 'subtasks.added', subtasks });
  decision.record({ type: 'work.designed', subtask_ids: subtasks.map(({ id }) => id) });
}
