import { randomUUID } from 'node:crypto';
import type { z } from 'zod';
import { DEFAULTS } from '../domain/limits.js';
import { PathSet } from '../domain/paths.js';
import { checkPlan, type SubtaskSpec } from '../domain/plan.js';
import type { Task } from '../domain/task.js';
import { invalidInput, MusterError, type Problem } from '../errors.js';
import { unpricedModel } from '../execution/metered-model.js';
import { derivedId, sha256 } from '../hash.js';
import { saveWorkspace, storeFile, type RecordedChange } from '../workspace/workspace.js';
import type { taskRequestSchema } from './requests.js';
import type { Caller } from './route.js';

type Request = z.output<typeof taskRequestSchema>;

const FILES_STORED_AT_ONCE = 32;

/** Nothing is stored until the whole request has been found good. */
export async function createTask(
  request: Request,
  idempotencyKey: string | undefined,
  caller: Caller,
): Promise<Task> {
  const { tasks, project } = caller;
  const ref = { project, task_id: `task_${derivedId(project, idempotencyKey ?? randomUUID())}` };
  const request_sha256 = sha256(JSON.stringify(request));
  const earlier = idempotencyKey === undefined ? undefined : await tasks.log.load(ref);
  if (earlier) return requireSameRequest(earlier.task, request_sha256);

  const plan = await checkRequest(request, caller);
  const cap = {
    max_tokens: request.budget?.max_tokens ?? DEFAULTS.maxTokens,
    max_usd: request.budget?.max_usd ?? null,
  };
  await requireModels(plan, cap.max_usd !== null, caller);

  const spec = {
    ...ref,
    request_sha256,
    goal: request.goal,
    supplied: await storeFiles(request.files ?? [], caller),
    checks: request.checks ?? [],
    package: request.parameters?.package ?? null,
    allow_unchecked: request.parameters?.allow_unchecked ?? false,
    max_parallel: request.max_parallel ?? DEFAULTS.maxParallel,
  };
  return requireSameRequest(
    await tasks.create({ spec, cap, plan, paused: request.paused ?? false }),
    request_sha256,
  );
}

function requireSameRequest(task: Task, requestSha256: string): Task {
  if (task.request_sha256 === requestSha256) return task;
  throw new MusterError(
    'idempotency_conflict',
    `This Idempotency-Key made ${task.task_id} from another request. Use a new key.`,
  );
}

async function checkRequest(
  { plan, files = [] }: Request,
  { agents }: Caller,
): Promise<SubtaskSpec[] | undefined> {
  const paths = new PathSet();
  const problems = files.flatMap(({ path }, index): Problem[] => {
    const message = paths.add(path);
    return message ? [{ field: `files[${index}].path`, message }] : [];
  });
  const checked = plan && checkPlan(plan.subtasks, await agents.roles());
  const planProblems = checked && 'problems' in checked ? checked.problems : [];
  const all = problems.concat(
    planProblems.map(({ field, message }) => ({ field: `plan.${field}`, message })),
  );
  if (all.length > 0) throw invalidInput(all);
  return checked && 'specs' in checked ? checked.specs : undefined;
}

/** Refuses, before any is called, if one of the task's agents has no model, or none that a dollar cap could bind. */
export async function requireModels(
  subtasks: readonly Pick<SubtaskSpec, 'agent'>[] | undefined,
  needsPrices: boolean,
  { agents, models }: Caller,
): Promise<void> {
  for (const name of new Set(subtasks?.map(({ agent }) => agent) ?? ['planner'])) {
    const model = models.resolve(await agents.get(name));
    if (needsPrices && (await models.costUsd(model, { input_tokens: 1, output_tokens: 1 })) === undefined)
      throw unpricedModel(model);
  }
}

async function storeFiles(
  files: NonNullable<Request['files']>,
  { tasks, project }: Caller,
): Promise<string | null> {
  if (files.length === 0) return null;
  const contents = tasks.contents.of(project);
  const changes: RecordedChange[] = [];
  while (changes.length < files.length) {
    const batch = files
      .slice(changes.length, changes.length + FILES_STORED_AT_ONCE)
      .map(async ({ path, content, executable }) => ({
        path,
        file: await storeFile(contents, Buffer.from(content), executable),
        replaces: [],
      }));
    changes.push(...(await Promise.all(batch)));
  }
  return saveWorkspace(contents, { parents: [], changes });
}
