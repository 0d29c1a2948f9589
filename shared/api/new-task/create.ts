import { randomUUID } from 'node:crypto';
import type { z } from 'zod';
import type { NewTask } from '../../domain/decide.js';
import { DEFAULTS } from '../../domain/limits.js';
import { PathSet } from '../../domain/paths.js';
import { stopProblems, type SubtaskSpec } from '../../domain/plan.js';
import type { Task, TaskSpec } from '../../domain/task.js';
import { DEFAULT_TERMS, termsOf } from '../../domain/terms.js';
import type { Cap } from '../../domain/usage.js';
import { invalidInput, MusterError, type Problem } from '../../errors.js';
import { derivedId, sha256 } from '../../hash.js';
import type { StoredInput } from '../../integrations/desk.js';
import { preparePlan } from '../../learning/prepare-plan.js';
import type { Setting } from '../../learning/staffing.js';
import { storeFile } from '../../workspace/files.js';
import { saveWorkspace, type RecordedChange } from '../../workspace/workspace.js';
import { cacheTerms } from './cache-terms.js';
import { requireIntegrations } from './require-integrations.js';
import { learningTerms } from './learning-terms.js';
import { requireBudgetable } from '../model-requirements.js';
import { readInput, targetsOf, withQuoted } from './outside.js';
import { requestKeyOf } from '../request-key.js';
import type { taskRequestSchema } from '../requests.js';
import type { Caller } from '../route.js';
import { requireSandbox } from './require-sandbox.js';
import { requireSearch } from './require-search.js';
import { storeSource } from './source.js';
import { settingFor } from './staffing.js';
import { probePlan } from './probe-plan.js';
import type { Start } from './workflow-start.js';

type Request = z.output<typeof taskRequestSchema>;
export type Identity = Pick<TaskSpec, 'project' | 'task_id' | 'request_sha256'>;

const FILES_STORED_AT_ONCE = 32;
const DEFAULT_CAP: Cap = { max_tokens: DEFAULTS.maxTokens, max_usd: null, on_exhausted: 'block', agents: {} };

export const taskIdFor = (project: string, requestKey: string): string =>
  `task_${derivedId(project, requestKey)}`;

/** The key derives the task's id, so that the first commit's put is the whole check. */
export async function createOnce(
  request: object,
  caller: Caller,
  build: (identity: Identity) => Promise<NewTask>,
): Promise<Task> {
  const { tasks, project } = caller;
  const key = requestKeyOf(caller);
  const identity = {
    project,
    task_id: taskIdFor(project, key ?? randomUUID()),
    request_sha256: sha256(JSON.stringify(request)),
  };
  const earlier = key === undefined ? undefined : await tasks.log.loadRemains(identity);
  if (earlier === 'erased' || earlier?.task.deleted)
    throw new MusterError(
      'idempotency_conflict',
      'This Idempotency-Key made a task that was deleted. Use a new key.',
    );
  return requireSameRequest(
    earlier?.task ?? (await tasks.create(await build(identity))),
    identity.request_sha256,
  );
}

export function createTask(sent: Request, caller: Caller): Promise<Task> {
  return createOnce(sent, caller, (identity) => prepareTask(sent, identity, caller));
}

/** It stores only blobs and, but for those of `read`, only once the whole request has been found good. */
export async function prepareTask(sent: Request, identity: Identity, caller: Caller): Promise<NewTask> {
  const { checks = [] } = sent;
  const learning = await learningTerms(sent, caller);
  const setting = settingFor({ ...identity, learning, isChecked: checks.length > 0 }, caller);
  const start = await checkRequest(sent, setting, caller);
  const publish = targetsOf(sent, start.publish);
  const input = await readInput(sent, caller);
  const goal = start.goal || input?.goal;
  if (!goal) throw invalidInput([{ field: 'goal', message: 'is missing; say what should be done' }]);
  // Text that is to be published is saved as a file, and goes through the gate like any other.
  const parameters = {
    ...start.parameters,
    ...sent.parameters,
    ...(publish.length > 0 && { package: true }),
  };
  const request = { ...sent, goal: await withQuoted(goal, input?.text, caller), parameters, input };
  const { package: isPackaged = false, allow_unchecked = false } = request.parameters;
  await requireBudgetable(
    start.expected,
    { ...DEFAULT_CAP, ...request.budget },
    caller,
    checks.length > 0 || isPackaged,
  );
  if (caller.trigger) await requireSearch(sent, start.expected, caller);
  await requireSandbox({ checks, allow_unchecked }, start.expected, caller);
  const commit = sent.source?.commit ?? input?.commit ?? null;
  await requireIntegrations(publish, start.expected, { commit, input: sent.read ?? null }, caller);
  return newTask(
    request,
    {
      ...identity,
      learning,
      ...(publish.length > 0 && { publish }),
      ...(start.workflow && { workflow: start.workflow }),
    },
    await start.store(),
    caller,
  );
}

async function newTask(
  request: Request & { goal: string; input?: StoredInput | undefined },
  identity: Identity & Pick<TaskSpec, 'learning' | 'workflow' | 'publish'>,
  plan: SubtaskSpec[] | undefined,
  caller: Caller,
): Promise<NewTask> {
  const {
    goal,
    source,
    input,
    environment = {},
    parameters,
    checks = [],
    approvals = [],
    stop_before = [],
    priority = 0,
    paused = false,
  } = request;
  const spec: TaskSpec = {
    ...identity,
    goal,
    ...termsOf({
      ...DEFAULT_TERMS,
      ...parameters,
      environment,
      definitions: (await caller.definitions.current()).hash,
      ...(await cacheTerms(request, caller)),
      learning: identity.learning,
      source: source ? { commit: source.commit ?? null } : input?.workspace ? { commit: input.commit } : null,
      read: request.read,
    }),
    supplied: source
      ? await storeSource(source, caller)
      : ((await storeFiles(request.files ?? [], caller)) ?? input?.workspace ?? null),
    checks,
    package: parameters?.package ?? null,
    allow_unchecked: parameters?.allow_unchecked ?? false,
    revise_plan: parameters?.revise_plan ?? null,
    approvals,
    escalation_policy: {
      coordinator: false,
      deadline_seconds: null,
      default_action: 'dismiss',
      ...request.escalations,
    },
    max_parallel: request.max_parallel ?? DEFAULTS.maxParallel,
    forked_from: null,
    ...(caller.trigger && { trigger: caller.trigger }),
  };
  return { spec, cap: { ...DEFAULT_CAP, ...request.budget }, priority, start: plan, stop_before, paused };
}

/** An ordinary task, so that it travels the queues as work does, and its calls are charged and capped. */
export function createProbeTask(caller: Caller): Promise<Task> {
  const request = { goal: "Try each role's model, for muster doctor." };
  return createOnce({ probe: request }, caller, async (identity) =>
    newTask(request, { ...identity, learning: null }, await probePlan(caller), caller),
  );
}

function requireSameRequest(task: Task, requestSha256: string): Task {
  if (task.request_sha256 === requestSha256) return task;
  throw new MusterError(
    'idempotency_conflict',
    `This Idempotency-Key made ${task.task_id} from another request. Use a new key.`,
  );
}

function choiceProblems({ goal, plan, workflow, inputs, read }: Request): Problem[] {
  if (workflow !== undefined)
    return plan ? [{ field: 'plan', message: 'cannot be given with a workflow; give one of them' }] : [];
  if (inputs) return [{ field: 'inputs', message: 'are for a workflow; name one, or remove them' }];
  return goal === undefined && !read
    ? [{ field: 'goal', message: 'is missing; say what should be done, or name a workflow' }]
    : [];
}

async function checkRequest(request: Request, setting: Setting, caller: Caller): Promise<Start> {
  const { goal = '', plan, workflow, source, files = [], stop_before = [] } = request;
  const paths = new PathSet();
  const problems = files.flatMap(({ path }, index): Problem[] => {
    const message = paths.add(path);
    return message ? [{ field: `files[${index}].path`, message }] : [];
  });
  if (source && files.length > 0)
    problems.push({ field: 'files', message: 'cannot be given with a source; put them in it' });
  problems.push(...choiceProblems(request));
  const checked = plan && (await preparePlan(plan.subtasks, setting));
  const planProblems = checked && 'problems' in checked ? checked.problems : [];
  const all = problems.concat(
    planProblems.map(({ field, message }) => ({ field: `plan.${field}`, message })),
  );
  const ids = new Set(plan?.subtasks.map(({ id }) => id));
  if (plan) all.push(...stopProblems(stop_before, ids, 'stop_before'));
  if (all.length > 0) throw invalidInput(all);
  if (workflow !== undefined)
    return (await import('./workflow-start.js')).startOf({ ...request, workflow }, setting, caller);
  const specs = checked && 'specs' in checked ? checked.specs : undefined;
  return { goal, expected: specs ?? [], store: () => Promise.resolve(specs) };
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
