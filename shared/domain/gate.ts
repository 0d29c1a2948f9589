/** What follows once every subtask has completed: validation, review, mending, the package, or the end. */
import type { Decision } from './decision.js';
import { describeFinding, isVerified, objectionTo, type Evidence } from './evidence.js';
import { finalSubtasks } from './graph.js';
import { DEFAULTS } from './limits.js';
import type { SubtaskSpec } from './plan.js';
import { excerpt } from './stored-text.js';
import { isAuthor, type Stage, type Subtask } from './subtask.js';
import type { Task } from './task.js';

type CoreSubtask = Pick<SubtaskSpec, 'id' | 'kind' | 'role'> & Partial<SubtaskSpec>;

/** Adds a subtask of the core's own. Unless told otherwise, it goes to its role's built-in agent. */
export function addCoreSubtask(decision: Decision, subtask: CoreSubtask): void {
  const defaults = {
    agent: subtask.role,
    instructions: '',
    depends_on: [],
    priority: 0,
    timeout_seconds: null,
  };
  decision.record({
    type: 'subtasks.added',
    subtasks: [{ ...defaults, max_attempts: DEFAULTS.maxAttempts, ...subtask }],
  });
}

export function evidenceOf({ gate, graph }: Task): Evidence & Pick<Task['gate'], 'validation'> {
  const authors = [...new Set(graph.subtasks.filter(isAuthor).map(({ agent }) => agent))];
  return { validation: gate.validation, review: gate.review, authors };
}

export function currentRound({ graph }: Task): number {
  return graph.subtasks.filter(({ kind }) => kind === 'validate').length;
}

export function recordStage(decision: Decision, stage: Stage): void {
  const subtask_ids = decision.task.graph.subtasks.filter(isAuthor).map(({ id }) => id);
  if (subtask_ids.length > 0) decision.record({ type: `work.${stage}`, subtask_ids });
}

/** Takes the one step that follows `last`, the latest subtask of a task whose subtasks have all completed. */
export function passGate(decision: Decision, last: Subtask): void {
  const { task } = decision;
  const round = currentRound(task);
  const hasFiles = task.package === true || task.graph.subtasks.some(isAuthor);
  const evidence = evidenceOf(task);
  const { validation } = evidence;
  const depends_on = last.kind === 'work' ? finalSubtasks(task.graph).map(({ id }) => id) : [last.id];

  switch (last.kind) {
    case 'plan':
    case 'work':
    case 'mend':
      // A user's checks must pass even if nothing was written: "it already works" is a claim too.
      if (!hasFiles && task.checks.length === 0) break;
      return addCoreSubtask(decision, {
        id: `_validate-${round + 1}`,
        kind: 'validate',
        role: 'validator',
        depends_on,
      });
    case 'validate':
      if (!validation || !isVerified(validation)) return sendBack(decision, last);
      if (!hasFiles) break;
      return addCoreSubtask(decision, {
        id: `_review-${round}`,
        kind: 'review',
        role: 'reviewer',
        depends_on,
      });
    case 'review':
      if (!validation || objectionTo(validation.files_sha256, evidence)) return sendBack(decision, last);
      recordStage(decision, 'approved');
      if (task.package === false) break;
      return addCoreSubtask(decision, { id: '_package', kind: 'package', role: 'publisher', depends_on });
    case 'package':
      break;
  }
  decision.record({ type: 'task.completed' });
}

/** Returns the files to their latest author, with the judge's output, or asks a person once the rounds are used. */
function sendBack(decision: Decision, judge: Subtask): void {
  const { task } = decision;
  const round = currentRound(task);
  if (round >= task.gate.last_round) {
    const question = `The gate is still shut after ${round} rounds. ${excerpt(describeObjections(task), 1_500)} Answer with guidance for the author, or cancel the task.`;
    return decision.escalate({ kind: 'gate', subtask_id: judge.id, request_id: null, question });
  }
  const author = task.graph.subtasks.findLast(isAuthor) ?? finalSubtasks(task.graph).at(-1);
  // A subtask that wrote nothing may belong to an agent that cannot.
  const { agent, role } = author?.wrote_files ? author : ({ agent: 'code', role: 'code' } as const);
  const instructions = author?.instructions ?? '';
  addCoreSubtask(decision, {
    id: `_mend-${round}`,
    kind: 'mend',
    agent,
    role,
    instructions,
    depends_on: [judge.id],
  });
}

function describeObjections({ gate: { validation, review } }: Task): string {
  const failedChecks = (validation?.checks ?? []).filter(({ passed }) => !passed);
  return [
    ...failedChecks.map(({ name, reason }) => `The check "${name}" failed: ${reason ?? 'see its output.'}`),
    ...(review?.verdict === 'request_changes' ? ['The reviewer asks for changes.'] : []),
    ...[...(validation?.findings ?? []), ...(review?.findings ?? [])].map(describeFinding),
  ].join(' ');
}
