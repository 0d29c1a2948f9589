/** What a progress page says of a task. It quotes no agent, since none of their text has passed the gate. */
import type { Package } from '../../domain/evidence.js';
import { isActive, isDeadEnd, isDone, isWorker, type Subtask } from '../../domain/subtask.js';
import { isFinished, openEscalations, type Task } from '../../domain/task.js';
import { startOf, type Span } from './rich-text.js';

/** These fit one block, so that one request replaces all of them. */
const MAX_LINES = 40;
const MAX_NAME_CHARACTERS = 100;

/** The page's block is known by this. */
export const STATUS_LABEL = 'Status: ';

const ASSURANCES: Readonly<Record<Package['assurance'], string>> = {
  user_checks: 'It passed your checks, and review.',
  agent_checks: "It passed the agents' own tests, and review.",
  review_only: 'It passed review. No check speaks for it.',
  overridden: 'A person released it, although it did not pass the gate.',
};

export interface ProgressText {
  readonly title: string;
  readonly spans: readonly Span[];
}

const isProven = ({ released }: Task): boolean => released !== null && released.assurance !== 'overridden';

function statusOf(task: Task): string {
  if (task.status !== 'completed') return task.status;
  return isProven(task) ? 'done' : 'finished, not approved';
}

function verdictOf(task: Task): string {
  if (task.released) return ASSURANCES[task.released.assurance];
  return isFinished(task) ? 'Nothing passed the gate.' : 'Nothing has passed the gate yet.';
}

function stateOf(subtask: Subtask, task: Task): string {
  if (subtask.status !== 'completed') return subtask.status;
  if (subtask.kind === 'publish') return 'done';
  // A check or a review also completes when it turns the work down.
  if (!isWorker(subtask)) return 'ran';
  return isProven(task) ? 'done' : 'finished, not approved';
}

/** Of a long plan: what went wrong, then what is under way, then what is to come. They keep the plan's order. */
function shownOf(subtasks: readonly Subtask[]): Subtask[] {
  const rankOf = (subtask: Subtask): number =>
    [
      subtask.status === 'failed',
      isActive(subtask) || subtask.status === 'blocked',
      !isDone(subtask) && !isDeadEnd(subtask),
      true,
    ].indexOf(true);
  const shown = new Set([...subtasks].sort((a, b) => rankOf(a) - rankOf(b)).slice(0, MAX_LINES));
  return subtasks.filter((subtask) => shown.has(subtask));
}

export function progressOf(task: Task): ProgressText {
  const subtasks = task.graph.subtasks.filter(({ retired }) => !retired);
  const shown = shownOf(subtasks);
  const waiting = openEscalations(task).length;
  const lines = [
    verdictOf(task),
    ...(waiting > 0 ? [`Questions waiting for a person: ${waiting}`] : []),
    `${subtasks.filter(isDone).length} of ${subtasks.length} subtasks have run.`,
    '',
    ...shown.map((subtask) => `${subtask.id} (${subtask.agent}): ${stateOf(subtask, task)}`),
    ...(shown.length < subtasks.length ? [`and ${subtasks.length - shown.length} more`] : []),
  ];
  // A schedule's goal may quote another task's output.
  const name =
    task.trigger?.schedule ?? startOf(task.goal.trim().split('\n', 1)[0] ?? '', MAX_NAME_CHARACTERS);
  return {
    title: `${name}: ${statusOf(task)} (${task.task_id})`,
    spans: [
      { text: `${STATUS_LABEL}${statusOf(task)}\n`, annotations: { bold: true } },
      { text: lines.join('\n') },
    ],
  };
}
