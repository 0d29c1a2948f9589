import { isChild, type Execution, type Subtask } from '../domain/subtask.js';
import { lineageOf } from '../domain/children.js';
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

/** Work that was sent back keeps its own verdict, though a mend of it was released. */
export function outcomeOf(task: Task, subtask: Subtask, execution: Execution): WorkOutcome {
  const completed = subtask.status === 'completed' && execution === subtask.executions.at(-1);
  const [validated, reviewed] = completed ? roundOf(task, subtask) : [];
  const { subtasks } = task.graph;
  const wasMended =
    subtask.wrote_files &&
    subtasks.some(({ kind, completion }) => kind === 'mend' && completion > subtask.completion);
  const isOrphan =
    isChild(subtask) && lineageOf(task.graph, subtask).some(({ status }) => status !== 'completed');
  const { ratings, status, gate } = task;
  return {
    completed,
    task_status: status,
    released: completed && status === 'completed' && !gate.override && !wasMended && !isOrphan,
    checks: (validated?.validation?.checks ?? []).map(({ name, passed }) => ({ name, passed })),
    review: reviewed?.review?.verdict ?? null,
    assurance: completed && !wasMended ? (task.released?.assurance ?? null) : null,
    rating: ratings.length > 0 ? ratings.reduce((sum, { score }) => sum + score, 0) / ratings.length : null,
  };
}
