import { isVerified } from '../../domain/evidence.js';
import { evidenceOf } from '../../domain/gate.js';
import { requireCompleted } from '../../domain/guards.js';
import { isGateStep, isPlanned, type Subtask } from '../../domain/subtask.js';
import type { Task } from '../../domain/task.js';
import { MusterError } from '../../errors.js';
import { diffOf } from '../../workspace/diff.js';
import { changedPaths, checkOut, isSameFile, type Checkout } from '../../workspace/workspace.js';
import { route, type Caller, type Route } from '../route.js';
import {
  changeDiffSchema,
  changeQuerySchema,
  changesQuerySchema,
  changesSchema,
  evidenceSchema,
  type Changes,
  type Evidence,
} from '../schemas/result.js';

interface Comparison {
  readonly subtask_id: string | null;
  readonly before: Checkout['files'];
  readonly after: Checkout['files'];
}

/** Once the gate has begun, its latest step holds all the work. Until then that lies in the plan's subtasks. */
function holdersOfWork({ graph }: Task): Subtask[] {
  const completed = graph.subtasks.filter(({ status }) => status === 'completed');
  const gateStep = completed.findLast(isGateStep);
  return gateStep ? [gateStep] : completed.filter(isPlanned);
}

async function compare(
  task_id: string,
  subtaskId: string | undefined,
  { tasks, project }: Caller,
): Promise<Comparison> {
  const { task } = await tasks.require({ project, task_id });
  const holders = subtaskId === undefined ? holdersOfWork(task) : [requireCompleted(task, subtaskId)];
  const filesOf = async (workspaces: (string | null)[]): Promise<Checkout['files']> =>
    (await checkOut(tasks.contents.of(project), [...new Set(workspaces.filter((id) => id !== null))])).files;
  const [before, after] = await Promise.all([
    filesOf([task.supplied]),
    filesOf([task.earlier?.workspace ?? task.supplied, ...holders.map(({ workspace }) => workspace)]),
  ]);
  return { subtask_id: holders.length === 1 ? (holders[0]?.id ?? null) : null, before, after };
}

function changeAt(path: string, { before, after }: Comparison): Changes['items'][number] {
  const file = after.get(path);
  return {
    path,
    change: file ? (before.has(path) ? 'modified' : 'added') : 'deleted',
    bytes: file?.bytes ?? 0,
  };
}

function roundsOf({ graph }: Task): Evidence['rounds'] {
  const rounds: Evidence['rounds'] = [];
  for (const { id, validation, review } of graph.subtasks.filter(isGateStep)) {
    if (validation) {
      const { mender, ...shown } = validation;
      rounds.push({ subtask_id: id, verified: isVerified(validation), validation: shown, review: null });
    }
    const round = rounds.at(-1);
    if (review && round) round.review = review;
  }
  return rounds;
}

export const resultRoutes: readonly Route[] = [
  route({
    method: 'get',
    path: '/tasks/{task_id}/changes',
    name: 'listChanges',
    summary: 'List the files that differ from those that were supplied',
    query: changesQuerySchema,
    response: changesSchema,
    async handle({ params, query }, caller) {
      const comparison = await compare(params.task_id, query.subtask_id, caller);
      const { subtask_id, before, after } = comparison;
      const items = changedPaths(before, after).map((path) => changeAt(path, comparison));
      const unchanged = before.size - items.filter(({ change }) => change !== 'added').length;
      return { subtask_id, unchanged, items, next_cursor: null };
    },
  }),

  route({
    method: 'get',
    path: '/tasks/{task_id}/change',
    name: 'getChange',
    summary: 'Read the diff of one changed file',
    query: changeQuerySchema,
    response: changeDiffSchema,
    async handle({ params, query: { path, subtask_id } }, caller) {
      const comparison = await compare(params.task_id, subtask_id, caller);
      const [before, after] = [comparison.before.get(path), comparison.after.get(path)];
      if (isSameFile(before, after))
        throw new MusterError('not_found', `The task did not change ${JSON.stringify(path)}.`);
      const diff = await diffOf(caller.tasks.contents.of(caller.project), before, after);
      return { ...changeAt(path, comparison), ...diff };
    },
  }),

  route({
    method: 'get',
    path: '/tasks/{task_id}/evidence',
    name: 'getEvidence',
    summary: "Read each round of the gate: the checks' output, the scans and the review",
    response: evidenceSchema,
    async handle({ params: { task_id } }, { tasks, project }) {
      const { task } = await tasks.require({ project, task_id });
      const { authors, override } = evidenceOf(task);
      return { rounds: roundsOf(task), authors: [...authors], override, package: task.released };
    },
  }),
];
