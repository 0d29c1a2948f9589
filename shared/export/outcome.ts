import { rejectedInSteps } from '../domain/caching.js';
import { lineageOf } from '../domain/children.js';
import { isAuthor, isWorker, type Execution, type Subtask } from '../domain/subtask.js';
import type { Task } from '../domain/task.js';
import type { WorkOutcome } from './example.js';

/** The round of the gate that judged this subtask's work, or to which it belongs. */
function roundOf({ graph }: Task, subtask: Subtask): Subtask[] {
  const steps = graph.subtasks.filter(({ validation, review }) => validation ?? review);
  const start = subtask.review
    ? steps.findLastIndex(({ validation, completion }) => validation && completion < subtask.completion)
    : steps.findIndex(({ validation, completion }) => validation && completion >= subtask.completion);
  const [validated, next] = start < 0 ? [] : steps.slice(start);
  return [validated, next?.review && next].flatMap((step) => step ?? []);
}

/** Where nobody wrote a file before a mend, what the gate sent back was the outputs. */
function hasStood(task: Task, subtask: Subtask): boolean {
  const { subtasks } = task.graph;
  const wasJudged =
    subtask.wrote_files ||
    (isWorker(subtask) && !subtasks.some((one) => one.kind === 'work' && isAuthor(one)));
  const wasMended =
    wasJudged && subtasks.some(({ kind, completion }) => kind === 'mend' && completion > subtask.completion);
  return subtask.status === 'completed' && !wasMended && !rejectedInSteps(task).has(subtask.id);
}

/** Work that was sent back keeps its own verdict, though a mend of it was released. */
export function outcomeOf(task: Task, subtask: Subtask, execution: Execution): WorkOutcome {
  const completed = subtask.status === 'completed' && execution === subtask.executions.at(-1);
  const [validated, reviewed] = completed ? roundOf(task, subtask) : [];
  const stands = completed && lineageOf(task.graph, subtask).every((one) => hasStood(task, one));
  const { ratings, status, gate } = task;
  return {
    completed,
    task_status: status,
    released: stands && status === 'completed' && !gate.override,
    checks: (validated?.validation?.checks ?? []).map(({ name, passed }) => ({ name, passed })),
    review: reviewed?.review?.verdict ?? null,
    assurance: stands ? (task.released?.assurance ?? null) : null,
    rating: ratings.length > 0 ? ratings.reduce((sum, { score }) => sum + score, 0) / ratings.length : null,
  };
}
