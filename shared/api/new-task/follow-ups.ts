/** Tasks that begin from another: a fork from one of its subtasks, and a revision from its result. */
import type { z } from 'zod';
import { evidenceOf, titleOf } from '../../domain/gate.js';
import { finalSubtasks } from '../../domain/graph.js';
import { requireSubtask, wrongState } from '../../domain/guards.js';
import { LIMITS } from '../../domain/limits.js';
import { excerpt } from '../../domain/stored-text.js';
import { isFinished, modelsOf, type Task, type TaskSpec } from '../../domain/task.js';
import { termsOf, type Terms } from '../../domain/terms.js';
import { invalidInput } from '../../errors.js';
import { saveWorkspace } from '../../workspace/workspace.js';
import type { Caller } from '../route.js';
import type { forkRequestSchema, reviseRequestSchema } from '../schemas/steering.js';
import { followUpTerms } from './learning-terms.js';
import { createOnce, type Identity } from './once.js';
import { requireBudgetable } from './require-models.js';
import { requireSandbox } from './require-sandbox.js';

const MAX_RESULT_CHARACTERS = 8_000;

function specLike(source: Task, identity: Identity): TaskSpec {
  const { goal, supplied, checks, allow_unchecked, revise_plan, approvals, escalation_policy, max_parallel } =
    source;
  const same = {
    goal,
    supplied,
    checks,
    package: source.package,
    allow_unchecked,
    revise_plan,
    approvals,
    escalation_policy,
    max_parallel,
  };
  return { ...identity, ...same, ...termsOf(source), forked_from: null };
}

export function forkTask(
  from: { task_id: string; subtask_id: string },
  request: z.output<typeof forkRequestSchema>,
  caller: Caller,
): Promise<Task> {
  return createOnce({ from, request }, caller, async (identity) => {
    const { task: source } = await caller.tasks.require({ project: caller.project, task_id: from.task_id });
    const cap = { ...source.budget.cap, ...request.budget };
    const pinned = { ...caller, agents: caller.agentsOf(source) };
    await requireBudgetable(source.graph.subtasks, cap, pinned);
    await requireSandbox(source, source.graph.subtasks, pinned);
    return {
      spec: {
        ...specLike(source, identity),
        learning: await followUpTerms(source, caller),
        ...(source.workflow && { workflow: source.workflow }),
        forked_from: { ...from, models: modelsOf(source) },
      },
      cap,
      priority: source.priority,
      start: { source, point: requireSubtask(source, from.subtask_id) },
      stop_before: [],
      paused: request.paused ?? false,
    };
  });
}

/** All that the task's subtasks, and the tasks that it revised, made of the files. */
async function workOf(source: Task, { tasks, project }: Caller): Promise<Terms['earlier']> {
  const { task_id, earlier, graph } = source;
  const written = graph.subtasks.flatMap(({ wrote_files, workspace }) => (wrote_files && workspace) || []);
  const parents = [...written, ...(earlier?.workspace ? [earlier.workspace] : [])];
  const workspace =
    parents.length > 0 ? await saveWorkspace(tasks.contents.of(project), { parents, changes: [] }) : null;
  return {
    task_id,
    workspace,
    authors: [...evidenceOf(source).authors],
    title: earlier?.title ?? titleOf(source.goal),
  };
}

/** The supplied files stay the original ones, so the gate and the patch cover the earlier work as well. */
export function reviseTask(
  task_id: string,
  request: z.output<typeof reviseRequestSchema>,
  caller: Caller,
): Promise<Task> {
  return createOnce({ revises: task_id, request }, caller, async (identity) => {
    const { tasks, project } = caller;
    const { task: source } = await tasks.require({ project, task_id });
    if (!isFinished(source))
      throw wrongState(
        `The task is ${source.status}. Wait for it to finish, or cancel it, before revising it.`,
      );
    const cap = { ...source.budget.cap, ...request.budget };
    const agents = caller.agentsOf(source);
    await requireBudgetable([], cap, { ...caller, agents }, true);
    await requireSandbox(source, [], caller);

    const outputs = await Promise.all(
      finalSubtasks(source.graph).map(({ output }) => tasks.contents.of(project).getText(output ?? '')),
    );
    const result = excerpt(source.error ?? outputs.join('\n\n'), MAX_RESULT_CHARACTERS);
    const goal = (await agents.phrases())('revision_goal', {
      goal: source.goal,
      result,
      feedback: request.feedback,
    });
    if (goal.length > LIMITS.goalCharacters)
      throw invalidInput([
        {
          field: 'feedback',
          message: `would make a goal of more than ${LIMITS.goalCharacters} characters; start a new task`,
        },
      ]);
    const spec = {
      ...specLike(source, identity),
      goal,
      earlier: await workOf(source, caller),
      learning: await followUpTerms(source, caller, request.feedback),
    };
    return { spec, cap, priority: source.priority, start: undefined, stop_before: [], paused: false };
  });
}
