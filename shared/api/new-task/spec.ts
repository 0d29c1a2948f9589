/** Turns a request that has been found good into the first commit of its task. */
import type { NewTask } from '../../domain/decide.js';
import { DEFAULTS } from '../../domain/limits.js';
import type { SubtaskSpec } from '../../domain/plan.js';
import type { TaskSpec } from '../../domain/task.js';
import { DEFAULT_TERMS, termsOf } from '../../domain/terms.js';
import type { Cap } from '../../domain/usage.js';
import type { StoredInput } from '../../integrations/desk.js';
import type { ParsedTaskRequest } from '../schemas/task-request.js';
import type { Caller } from '../route.js';
import { cacheTerms } from './cache-terms.js';
import type { Identity } from './once.js';
import { storeFiles, storeSource } from './source.js';

const DEFAULT_CAP: Cap = { max_tokens: DEFAULTS.maxTokens, max_usd: null, on_exhausted: 'block', agents: {} };

/** A request, with what its workflow and its integrations add to it. */
export interface FullRequest extends ParsedTaskRequest {
  readonly goal: string;
  readonly input?: StoredInput | undefined;
}

/** The parts of a task that are settled while its request is checked. */
type Settled = Identity & Pick<TaskSpec, 'learning' | 'workflow' | 'publish'>;

export const capOf = ({ budget }: ParsedTaskRequest): Cap => ({ ...DEFAULT_CAP, ...budget });

function originOf({ source, input }: FullRequest): TaskSpec['source'] {
  if (source) return { commit: source.commit ?? null };
  return input?.workspace ? { commit: input.commit } : null;
}

async function storeSupplied(
  { source, files = [], input }: FullRequest,
  caller: Caller,
): Promise<string | null> {
  if (source) return storeSource(source, caller);
  return (await storeFiles(files, caller)) ?? input?.workspace ?? null;
}

async function specOf(request: FullRequest, settled: Settled, caller: Caller): Promise<TaskSpec> {
  const { goal, environment = {}, parameters, checks = [], approvals = [], escalations } = request;
  return {
    ...settled,
    goal,
    ...termsOf({
      ...DEFAULT_TERMS,
      ...parameters,
      environment,
      definitions: (await caller.definitions.current()).hash,
      ...(await cacheTerms(request, caller)),
      learning: settled.learning,
      source: originOf(request),
      read: request.read,
    }),
    supplied: await storeSupplied(request, caller),
    checks,
    package: parameters?.package ?? null,
    allow_unchecked: parameters?.allow_unchecked ?? false,
    revise_plan: parameters?.revise_plan ?? null,
    approvals,
    escalation_policy: {
      coordinator: false,
      deadline_seconds: null,
      default_action: 'dismiss',
      ...escalations,
    },
    max_parallel: request.max_parallel ?? DEFAULTS.maxParallel,
    forked_from: null,
    ...(caller.trigger && { trigger: caller.trigger }),
  };
}

/** Stores the task's files. With no `plan`, the planner is asked for one. */
export async function newTask(
  request: FullRequest,
  settled: Settled,
  plan: SubtaskSpec[] | undefined,
  caller: Caller,
): Promise<NewTask> {
  const { priority = 0, stop_before = [], paused = false } = request;
  return {
    spec: await specOf(request, settled, caller),
    cap: capOf(request),
    priority,
    start: plan,
    stop_before,
    paused,
  };
}
