import { canWrite } from '../../agents/can-write.js';
import { BUILT_IN_ROLES } from '../../agents/catalog.js';
import { unknownAgent, type SubtaskSpec } from '../../domain/plan.js';
import type { Task } from '../../domain/task.js';
import { capOfAgent, type Cap } from '../../domain/usage.js';
import { invalidInput } from '../../errors.js';
import { unpricedModel } from '../../execution/budget/funding.js';
import type { Caller } from '../route.js';

/** Refuses, before any is called, if an agent has no model, or none that its cap in dollars could bind. */
export async function requireModels(
  names: readonly string[],
  needsPrice: (agent: string) => boolean,
  { agents, models }: Caller,
): Promise<void> {
  for (const name of new Set(names)) {
    const agent = await agents.get(name);
    if (agent.runner !== undefined) continue;
    const model = models.resolve(agent);
    if (
      needsPrice(name) &&
      (await models.costUsd(model, { input_tokens: 1, output_tokens: 1 })) === undefined
    )
      throw unpricedModel(model);
  }
}

/** Every agent that these subtasks can lead to. For a plan yet to be made, a project's thousands are left until one runs. */
async function agentsFor(
  subtasks: readonly Pick<SubtaskSpec, 'agent' | 'kind'>[],
  isGated: boolean,
  { agents }: Caller,
): Promise<string[]> {
  const planned = subtasks.filter(({ kind }) => kind === 'work').map(({ agent }) => agent);
  const names = planned.length > 0 ? new Set(planned) : BUILT_IN_ROLES.keys();
  const all = await Promise.all([...names].map((name) => agents.get(name)));
  const used = all.filter(
    ({ name, description }) => planned.length > 0 || description !== undefined || name === 'planner',
  );
  const mayWrite = isGated || used.some(canWrite);
  return [...used.map(({ name }) => name), ...(mayWrite ? ['code', 'validator', 'reviewer'] : [])];
}

export async function requireBudgetable(
  subtasks: readonly Pick<SubtaskSpec, 'agent' | 'kind'>[],
  cap: Cap,
  caller: Caller,
  isGated = false,
): Promise<void> {
  const roles = await caller.agents.roles();
  const capped = Object.keys(cap.agents);
  const unknown = capped.find((name) => !roles.has(name));
  if (unknown !== undefined)
    throw invalidInput([{ field: 'budget.agents', message: unknownAgent(unknown, roles) }]);
  const needsPrice = (name: string): boolean => (cap.max_usd ?? capOfAgent(cap, name).max_usd) !== null;
  await requireModels([...(await agentsFor(subtasks, isGated, caller)), ...capped], needsPrice, caller);
}

/** For a task that has begun, and so has the agents that it pinned, whatever the project has now. */
export function requireNewCap(task: Task, change: Partial<Cap>, caller: Caller): Promise<void> {
  const pinned = { ...caller, agents: caller.agentsOf(task) };
  return requireBudgetable(task.graph.subtasks, { ...task.budget.cap, ...change }, pinned);
}
