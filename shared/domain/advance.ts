import type { Decision } from './decision.js';
import { endTask } from './endings.js';
import { passGate } from './gate.js';
import { openingStep } from './graph.js';
import { askPlanner, mayRevise } from './plan-changes.js';
import { awaitsPlanApproval, isMoving, releaseReady } from './schedule.js';
import { isDeadEnd, isEssential, isOpen, isPlanned, type Subtask } from './subtask.js';
import { isFinished, openEscalations, type Task } from './task.js';

const isHalted = (task: Task): boolean => isFinished(task) || task.status === 'paused';

/** Runs after every input, so that an unfinished task is always moving, paused or blocked on an escalation. */
export function advance(decision: Decision): void {
  if (decision.task.status === 'paused' && decision.task.stepping.length > 0) releaseReady(decision);
  for (const rule of [concludeIfIdle, releaseReady, showStatus]) {
    if (!isHalted(decision.task)) rule(decision);
  }
}

function showStatus(decision: Decision): void {
  const { task } = decision;
  const plan = openingStep(task.graph, 'plan');
  const status = !isMoving(task) ? 'blocked' : plan && isOpen(plan) ? 'planning' : 'running';
  if (status !== task.status) decision.record({ type: `task.${status}` });
}

/** When nothing can run and nobody is being asked: asks for approval, revises, fails, or goes on through the gate. */
export function concludeIfIdle(decision: Decision): void {
  const { task } = decision;
  if (isMoving(task) || openEscalations(task).length > 0) return;

  const baseline = openingStep(task.graph, 'baseline');
  if (baseline && isDeadEnd(baseline)) return failBeforeWork(decision, baseline);

  const subtasks = task.graph.subtasks.filter((subtask) => !subtask.retired && isEssential(subtask));
  const broken =
    subtasks.find(({ status }) => status === 'failed') ??
    subtasks.find(({ status }) => status === 'cancelled');
  // With no work left, as after a revision that only removes some, it is the gate that waits for approval.
  if (awaitsPlanApproval(task) && (task.graph.ready.length > 0 || !broken)) {
    const { length } = subtasks.filter(isPlanned);
    const question = `The plan has ${length} subtask${length === 1 ? '' : 's'}. Answer "approve" to run it, "reject" to end the task, or tell the planner what to change.`;
    return decision.escalate({
      kind: 'plan_approval',
      subtask_id: null,
      question,
      options: ['approve', 'reject'],
    });
  }

  const last = subtasks.at(-1);
  if (!broken) return last && passGate(decision, last);

  const error = `Subtask "${broken.id}" ${broken.status === 'failed' ? `failed: ${broken.last_error ?? ''}` : 'was cancelled.'}`;
  const cause = broken.executions.at(-1)?.id ?? '';
  // What a person cancelled, the planner does not bring back.
  const isRevisable = broken.kind === 'work' && !subtasks.some(({ status }) => status === 'cancelled');
  if (isRevisable && mayRevise(task) && !task.plan.revised_for.includes(cause))
    askPlanner(decision, error, cause);
  else endTask(decision, { type: 'task.failed', error });
}

/** The rest is skipped rather than cancelled, so that a retry of the baseline reopens it. */
function failBeforeWork(decision: Decision, { id, last_error }: Subtask): void {
  const subtask_ids = decision.task.graph.subtasks.filter(isOpen).map((subtask) => subtask.id);
  if (subtask_ids.length > 0)
    decision.record({
      type: 'subtasks.skipped',
      subtask_ids,
      reason: `It comes after "${id}", which did not complete.`,
    });
  endTask(decision, { type: 'task.failed', error: last_error ?? '' });
}
