/** What follows once every subtask has completed: validation, review, mending, the package, publishing, or the end. */
import type { Decision } from './decision.js';
import { describeFinding, isVerified, objectionTo, type Evidence, type Validation } from './evidence.js';
import { finalSubtasks, unusedId } from './graph.js';
import { addPublishers } from './publishing.js';
import { excerpt } from './stored-text.js';
import { isAuthor, isChild, isPlanned, isRelease, type Stage, type Subtask } from './subtask.js';
import type { Task } from './task.js';

const hadAHand = (subtask: Subtask): boolean =>
  isAuthor(subtask) || (isChild(subtask) && subtask.wrote_files);

/** The latest validation, and the review that followed it. */
export function evidenceOf({
  gate,
  earlier,
  graph: { subtasks },
}: Task): Omit<Evidence, 'validation'> & { validation: Validation | null } {
  return {
    validation: subtasks.findLast(({ validation }) => validation)?.validation ?? null,
    review: subtasks.findLast(({ validation, review }) => validation ?? review)?.review ?? null,
    authors: [
      ...new Set([...(earlier?.authors ?? []), ...subtasks.filter(hadAHand).map(({ agent }) => agent)]),
    ],
    override: gate.override,
  };
}

const MAX_TITLE_CHARACTERS = 72;

/** A text's first line, short enough for a commit's subject. */
export function titleOf(text: string): string {
  return excerpt(text.trim().split(/[\r\n]/, 1)[0] ?? '', MAX_TITLE_CHARACTERS);
}

/** Whether any file was written, by this task or by one that it revises. */
export function hasWork({ graph, earlier }: Task): boolean {
  return Boolean(earlier?.workspace) || graph.subtasks.some(isAuthor);
}

/** Rounds that were rolled back still count, so that no id is used twice. */
export function currentRound({ graph }: Task): number {
  return Number(graph.subtasks.findLast(({ kind }) => kind === 'validate')?.id.split('-')[1] ?? 0);
}

export function recordStage(decision: Decision, stage: Stage): void {
  const subtask_ids = decision.task.graph.subtasks.filter(isAuthor).map(({ id }) => id);
  if (subtask_ids.length > 0) decision.record({ type: `work.${stage}`, subtask_ids });
}

export function addValidation(decision: Decision, depends_on: string[]): void {
  const id = `_validate-${currentRound(decision.task) + 1}`;
  decision.addSubtask({ id, kind: 'validate', role: 'validator', depends_on });
}

/** Takes the one step that follows `last`, the latest subtask of a task whose subtasks have all completed. */
export function passGate(decision: Decision, last: Subtask): void {
  const { task } = decision;
  const round = currentRound(task);
  const hasFiles = task.package === true || hasWork(task);
  const evidence = evidenceOf(task);
  const { validation, override } = evidence;
  const depends_on = isPlanned(last) ? finalSubtasks(task.graph).map(({ id }) => id) : [last.id];

  if (isPlanned(last) || last.kind === 'mend') {
    // A user's checks must pass even if nothing was written: "it already works" is a claim too.
    if (!hasFiles && task.checks.length === 0) return decision.record({ type: 'task.completed' });
    return addValidation(decision, depends_on);
  }
  if (isRelease(last) && addPublishers(decision)) return;
  if (isRelease(last) || last.kind === 'probe' || last.kind === 'reflect')
    return decision.record({ type: 'task.completed' });

  if (!override) {
    if (!validation || !isVerified(validation)) return sendBack(decision, last);
    if (last.kind === 'validate' && mayAskForProof(task, validation)) return sendBack(decision, last);
    if (hasFiles && last.kind === 'validate') {
      return decision.addSubtask({
        id: unusedId(task.graph, `_review-${round}`),
        kind: 'review',
        role: 'reviewer',
        depends_on,
      });
    }
    if (isDeadlocked(task, last))
      return askPerson(decision, last, 'The reviewer has rejected the same files twice.');
    if (hasFiles && objectionTo(validation.files_sha256, evidence)) return sendBack(decision, last);
    if (hasFiles && task.approvals.includes('package') && task.gate.approved !== validation.files_sha256)
      return askForApproval(decision, last, validation);
    recordStage(decision, 'approved');
  }
  if (!hasFiles || task.package === false) return decision.record({ type: 'task.completed' });
  decision.addSubtask({
    id: unusedId(task.graph, '_package'),
    kind: 'package',
    role: 'publisher',
    depends_on,
  });
}

/** Once only. Work that still has no test to show for it goes on, at the lowest assurance. */
function mayAskForProof(task: Task, { unproven }: Validation): boolean {
  const times = task.graph.subtasks.filter(({ validation }) => validation?.unproven).length;
  return unproven && times === 1 && currentRound(task) < task.gate.last_round;
}

/** Returns the files to an author, with the judge's output, or asks a person once the rounds are used. */
export function sendBack(decision: Decision, judge: Subtask): void {
  const { task } = decision;
  const round = currentRound(task);
  if (round >= task.gate.last_round)
    return askPerson(decision, judge, `The gate is still shut after ${round} rounds.`);
  // A subtask that wrote nothing may belong to an agent that cannot.
  const { agent, role } = evidenceOf(task).validation?.mender ?? ({ agent: 'code', role: 'code' } as const);
  const isWork = ({ kind, status }: Subtask): boolean => kind === 'work' && status === 'completed';
  const author =
    task.graph.subtasks.findLast((subtask) => isAuthor(subtask) && subtask.agent === agent) ??
    finalSubtasks(task.graph).findLast(isWork) ??
    task.graph.subtasks.findLast(isWork);
  const instructions = author?.instructions ?? '';
  decision.addSubtask({
    id: unusedId(task.graph, `_mend-${round}`),
    kind: 'mend',
    agent,
    role,
    instructions,
    depends_on: [judge.id],
    ...(author?.flow && { flow: { ...author.flow, rule: null } }),
  });
}

/** Asking again about files that nobody changes would only be fishing for an approval. */
function isDeadlocked({ graph }: Task, judge: Subtask): boolean {
  const rejects = ({ review }: Subtask): boolean =>
    review?.verdict === 'request_changes' && review.files_sha256 === judge.review?.files_sha256;
  return rejects(judge) && graph.subtasks.filter(rejects).length > 1;
}

function askForApproval(decision: Decision, judge: Subtask, { assurance }: Validation): void {
  const question = `The files of "${judge.id}" passed the gate (${assurance}). Answer "approve" to release them, "reject" to end the task, or say what to change.`;
  decision.escalate({
    kind: 'package_approval',
    subtask_id: judge.id,
    question,
    options: ['approve', 'reject'],
  });
}

function askPerson(decision: Decision, judge: Subtask, why: string): void {
  const question = `${why} ${excerpt(describeObjections(decision.task), 1_500)} Answer with guidance for the author, override the gate, or cancel the task.`;
  decision.escalate({ kind: 'gate', subtask_id: judge.id, question });
}

function describeObjections(task: Task): string {
  const { validation, review } = evidenceOf(task);
  const failedChecks = (validation?.checks ?? []).filter(({ passed }) => !passed);
  return [
    ...failedChecks.map(({ name, reason }) => `The check "${name}" failed: ${reason ?? 'see its output.'}`),
    ...(review?.verdict === 'request_changes' ? ['The reviewer asks for changes.'] : []),
    ...[...(validation?.findings ?? []), ...(review?.findings ?? [])].map(describeFinding),
  ].join(' ');
}
