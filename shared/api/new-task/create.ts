/** From a request to a task. */
import type { NewTask } from '../../domain/decide.js';
import type { SubtaskSpec } from '../../domain/plan.js';
import type { Task } from '../../domain/task.js';
import type { ParsedTaskRequest } from '../schemas/task-request.js';
import type { Caller } from '../route.js';
import { learningTerms } from './learning-terms.js';
import { createOnce, type Identity } from './once.js';
import { goalOf, readInput, targetsOf } from './outside.js';
import { requireIntegrations } from './require-integrations.js';
import { requireBudgetable } from './require-models.js';
import { requireSandbox } from './require-sandbox.js';
import { requireSearch } from './require-search.js';
import { capOf, newTask, type FullRequest } from './spec.js';
import { settingFor } from './staffing.js';
import { checkStart } from './start.js';

export function createTask(sent: ParsedTaskRequest, caller: Caller): Promise<Task> {
  return createOnce(sent, caller, (identity) => prepareTask(sent, identity, caller));
}

/** It stores only blobs and, but for those of `read`, only once the whole request has been found good. */
export async function prepareTask(
  sent: ParsedTaskRequest,
  identity: Identity,
  caller: Caller,
): Promise<NewTask> {
  const learning = await learningTerms(sent, caller);
  const setting = settingFor({ ...identity, learning, isChecked: Boolean(sent.checks?.length) }, caller);
  const start = await checkStart(sent, setting, caller);
  const publish = targetsOf(sent, start.publish);
  const input = await readInput(sent, caller);
  const goal = await goalOf(start.goal, input, caller);

  // Text that is to be published is saved as a file, and goes through the gate like any other.
  const isPublished = publish.length > 0;
  const parameters = { ...start.parameters, ...sent.parameters, ...(isPublished && { package: true }) };
  const request = { ...sent, goal, parameters, publish, input };
  if (caller.trigger) await requireSearch(sent, start.expected, caller);
  await requireMeans(request, start.expected, caller);

  const { workflow } = start;
  const settled = { ...identity, learning, ...(isPublished && { publish }), ...(workflow && { workflow }) };
  return newTask(request, settled, await start.store(), caller);
}

/** Refuses, before anything is spent, a task that would lack a model, the sandbox or an integration. */
async function requireMeans(
  request: FullRequest,
  expected: readonly SubtaskSpec[],
  caller: Caller,
): Promise<void> {
  const { checks = [], publish = [], parameters, source, input, read = null } = request;
  const { package: isPackaged = false, allow_unchecked = false } = parameters ?? {};
  await requireBudgetable(expected, capOf(request), caller, checks.length > 0 || isPackaged);
  await requireSandbox({ checks, allow_unchecked }, expected, caller);
  await requireIntegrations(
    publish,
    expected,
    { commit: source?.commit ?? input?.commit ?? null, input: read },
    caller,
  );
}
