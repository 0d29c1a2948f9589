/** Whether each piece of delivered work stood, going by the gate and by people, and never by the agent's own word. */
import { isVerified, type Finding } from '../../domain/evidence.js';
import { approves } from '../../domain/flow.js';
import { finalSubtasks, findSubtask, sourcesOf } from '../../domain/graph.js';
import { familyOf } from '../../domain/groups.js';
import { isChild, type Subtask } from '../../domain/subtask.js';
import type { Task } from '../../domain/task.js';
import type { Trial } from './run.js';

export type Verdict = Pick<Trial, 'outcome' | 'why'>;

interface Rejection {
  readonly why: string;
  readonly findings: readonly Finding[];
}

const POOR_SCORE = 2;
export const GOOD_SCORE = 4;

/** The mean of each key's latest rating, or null for a task that nobody rated or that did not complete. */
function scoreOf({ ratings, status }: Task): number | null {
  const scores = [...new Map(ratings.map(({ key_id, score }) => [key_id, score])).values()];
  return status === 'completed' && scores.length > 0
    ? scores.reduce((sum, score) => sum + score) / scores.length
    : null;
}

function rejectionsIn(task: Task): Rejection[] {
  const { graph, escalations } = task;
  const byGate = graph.subtasks.flatMap(({ validation, review }): Rejection[] => {
    if (validation && !isVerified(validation))
      return [{ why: 'It failed validation.', findings: validation.findings }];
    return review?.verdict === 'request_changes'
      ? [{ why: 'The reviewer asked for changes.', findings: review.findings }]
      : [];
  });
  const isRefused = escalations.some(
    ({ kind, answer }) => kind === 'package_approval' && answer !== null && !approves(answer),
  );
  return [
    ...byGate,
    ...(isRefused ? [{ why: 'A person did not approve the files.', findings: [] }] : []),
    ...((scoreOf(task) ?? Infinity) <= POOR_SCORE
      ? [{ why: 'People rated its task poorly.', findings: [] }]
      : []),
  ];
}

/** What a person said, at a workflow's approval steps, of the work that each showed. The latest answer counts. */
function approvalsIn({ graph, escalations }: Task): Map<Subtask, boolean> {
  const said = new Map<Subtask, boolean>();
  for (const { kind, subtask_id, answer } of escalations) {
    const step = kind === 'approval' ? findSubtask(graph, subtask_id ?? '') : undefined;
    if (!step || answer === null) continue;
    for (const shown of sourcesOf(graph, step.depends_on)) said.set(shown, approves(answer));
  }
  return said;
}

/** Gives the verdict on a completed subtask. Work that had to be mended did not stand, although its task completed. */
export function verdictsOf(task: Task): (subtask: Subtask) => Verdict {
  const { graph, status, gate } = task;
  const authors = graph.subtasks.filter(
    (subtask) => subtask.wrote_files && (subtask.kind === 'work' || isChild(subtask)),
  );
  // Where nobody wrote a file, the checks judge those who said that the work was done.
  const answerable = new Set(
    authors.length > 0 ? authors : finalSubtasks(graph).flatMap((last) => familyOf(graph, last)),
  );
  const blamed = new Map<Subtask, string>();
  for (const { why, findings } of rejectionsIn(task)) {
    const named = authors.filter(({ handoff }) =>
      findings.some(({ path }) => path !== null && handoff?.files.includes(path)),
    );
    for (const subtask of named.length > 0 ? named : answerable)
      if (!blamed.has(subtask)) blamed.set(subtask, why);
  }
  const hasPassed =
    status === 'completed' && !gate.override && graph.subtasks.some(({ validation }) => validation);

  const isLiked = (scoreOf(task) ?? 0) >= GOOD_SCORE;

  const approvals = approvalsIn(task);

  return (subtask) => {
    const why = blamed.get(subtask);
    if (why !== undefined) return { outcome: 'failed', why };
    if (approvals.get(subtask) === false) return { outcome: 'failed', why: 'A person rejected it.' };
    if (status === 'cancelled') return { outcome: 'ignored', why: 'Its task was cancelled.' };
    if (hasPassed && answerable.has(subtask)) return { outcome: 'stood', why: 'It passed the gate.' };
    if (isLiked && answerable.has(subtask)) return { outcome: 'stood', why: 'People rated its task well.' };
    if (approvals.has(subtask)) return { outcome: 'stood', why: 'A person approved it.' };
    if (subtask.wrote_files) return { outcome: 'ignored', why: 'The gate gave no verdict on its files.' };
    return { outcome: 'unchecked', why: 'It replied, and nothing judged the reply.' };
  };
}
