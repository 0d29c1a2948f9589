/** What a task has to teach, read from its state. The order in which its events arrive therefore does not matter. */
import { says } from '../../domain/answers.js';
import type { Escalation } from '../../domain/escalation.js';
import { evidenceOf } from '../../domain/gate.js';
import type { LearningTerms } from '../../domain/learning.js';
import type { Rating } from '../../domain/rating.js';
import { approves } from '../../domain/flow.js';
import { isPlanned, isWorker } from '../../domain/subtask.js';
import type { Task } from '../../domain/task.js';
import { GOOD_SCORE } from '../history/verdicts.js';
import type { LessonSource, Teaching } from '../lessons/lesson.js';
import type { Reading } from './journals.js';

export type LearningTask = Task & { readonly learning: LearningTerms };

export interface Remark extends Omit<Teaching, 'teacher'> {
  /** Tells it from the task's other remarks. */
  readonly origin: readonly (string | number)[];
  readonly source: LessonSource;
  readonly subtask_id: string | null;
}

const FINDINGS_PER_REVIEW = 5;
const MAX_AGENTS_NAMED = 10;

export const workersOf = ({ graph }: Task): string[] => [
  ...new Set(graph.subtasks.filter(isWorker).map(({ agent }) => agent)),
];

/** Where several agents did the work, nobody can say whose the lesson is, so it is for every author. */
const soleOf = (agents: readonly string[]): string | null =>
  agents.length === 1 ? (agents[0] ?? null) : null;

/** A reviewer is taught only by what it let through, and so never to be lenient. */
function reviewerOf({ graph }: Task): string[] {
  const approval = graph.subtasks.findLast(({ review }) => review?.verdict === 'approve');
  return approval ? [approval.agent] : [];
}

/** What a person said, once for each agent that should hear it. */
function saidTo(
  agents: readonly (string | null)[],
  remark: Pick<Remark, 'origin' | 'source' | 'text' | 'key_id'>,
): Remark[] {
  const common = { kind: 'feedback', subtask_id: null, held_because: null } as const;
  return agents.map((agent, index) => ({ ...common, ...remark, agent, origin: [...remark.origin, index] }));
}

export function approvalsOf({ escalations }: Task): Escalation[] {
  return escalations.filter(
    ({ kind, status, history }) =>
      kind.endsWith('approval') && status === 'resolved' && history.at(-1)?.by === 'person',
  );
}

/** A bare verdict is put in Muster's words, which name only agents: the plan's own words are a model's. */
function ofApproval(task: LearningTask, { id, kind, answer }: Escalation): Remark[] {
  const text = answer ?? '';
  if (kind === 'approval' && approves(text)) return [];
  const said = { origin: [id], key_id: task.learning.key_id };
  const isPlan = kind === 'plan_approval';
  const source = approves(text) ? 'approval' : says(text, 'reject') ? 'rejection' : 'correction';
  const judges = kind === 'package_approval' ? reviewerOf(task) : [];
  if (source === 'correction')
    return saidTo(isPlan ? ['planner'] : [soleOf(workersOf(task)), ...judges], { ...said, source, text });

  const verdict = source === 'approval' ? 'approved' : 'rejected';
  const agents = new Set(task.graph.subtasks.filter(isPlanned).map(({ agent }) => agent));
  const team = [...agents].slice(0, MAX_AGENTS_NAMED).join(', ');
  if (isPlan)
    return saidTo(['planner'], {
      ...said,
      source,
      text: `For a similar goal, a person ${verdict} a plan that used: ${team}.`,
    });
  return saidTo(source === 'rejection' ? judges : [], {
    ...said,
    source,
    text: 'For a similar goal, a person rejected files that had passed review. Hold them against every part of the goal.',
  });
}

function ofRating(task: LearningTask, { key_id, score, comment, scope, at }: Rating): Remark[] {
  if (comment === null) return [];
  const isGood = score >= GOOD_SCORE;
  return saidTo([soleOf(workersOf(task)), ...(isGood ? [] : reviewerOf(task))], {
    origin: [key_id, at],
    source: isGood ? 'high_rating' : 'low_rating',
    text: comment,
    key_id: scope === 'key' ? task.learning.key_id : null,
  });
}

function ofRevision(task: LearningTask): Remark[] {
  const { feedback: text, key_id } = task.learning;
  if (text === undefined) return [];
  return saidTo([soleOf(workersOf(task))], { origin: ['revision'], source: 'correction', text, key_id });
}

function ofReviews(task: LearningTask): Remark[] {
  const agent = soleOf(evidenceOf(task).authors);
  return task.graph.subtasks.flatMap(({ id, review }) =>
    (review?.findings ?? []).slice(0, FINDINGS_PER_REVIEW).map(({ message }, index) => ({
      origin: [id, index],
      source: 'finding',
      kind: 'feedback',
      subtask_id: id,
      text: message,
      agent,
      key_id: null,
      held_because: 'The reviewer wrote it after reading files.',
    })),
  );
}

export function feedbackOf(task: LearningTask): Remark[] {
  return [
    ...ofRevision(task),
    ...ofReviews(task),
    ...approvalsOf(task).flatMap((escalation) => ofApproval(task, escalation)),
    ...task.ratings.flatMap((rating) => ofRating(task, rating)),
  ];
}

const MAX_NOTES_PER_TASK = 100;

export function notesOf({ notes, exposure }: Reading): Remark[] {
  return notes.slice(0, MAX_NOTES_PER_TASK).map(({ execution_id, position, ...note }) => ({
    ...note,
    origin: [execution_id, position],
    source: 'note',
    kind: 'memory',
    key_id: null,
    held_because: exposure,
  }));
}
