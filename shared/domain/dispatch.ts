import { z } from 'zod';
import { slotsOf } from './budget.js';
import { cachingOf, cachingSchema } from './caching.js';
import { chatBriefOf, chatBriefSchema } from './chat-brief.js';
import { findTurn } from './chat.js';
import { checkSchema } from './checks.js';
import { overrideSchema, reviewSchema, validationSchema } from './evidence.js';
import { flowBriefSchema } from './flow.js';
import { evidenceOf, hasWork, titleOf } from './gate.js';
import { openingStep, sourcesOf, subtaskOf } from './graph.js';
import { flowBriefOf } from './groups.js';
import { handoffSchema } from './handoff.js';
import { lockOf } from './locks.js';
import { asPlannerSees, mayRevise } from './plan-changes.js';
import { subtaskSpecSchema } from './plan.js';
import { storedTextSchema } from './stored-text.js';
import {
  isAuthor,
  isAuxiliary,
  isGateStep,
  isPlanned,
  isRelease,
  specOf,
  SUBTASK_STATUSES,
  type Subtask,
} from './subtask.js';
import { targetSchema, type Target } from './target.js';
import { modelsOf, type Task } from './task.js';
import { teamOf, teamSchema } from './team.js';
import { termsOf, termsSchema } from './terms.js';
import { capSchema, spendSchema, spentIn, usageSchema } from './usage.js';

const checkpointSchema = z.object({ title: z.string(), workspace: z.string() });

/** The files as one author left them. */
export type Checkpoint = z.infer<typeof checkpointSchema>;

export const dispatchSchema = z.object({
  ...subtaskSpecSchema.pick({
    kind: true,
    agent: true,
    role: true,
    instructions: true,
    timeout_seconds: true,
  }).shape,
  subtask_id: z.string(),
  execution_id: z.string(),
  generation: z.int(),
  attempt: z.int(),
  manual: z.boolean(),
  last_error: z.string().nullable(),
  hint: z.string().nullable(),
  answer: z.object({ request_id: z.int(), text: z.string().nullable() }).nullable(),
  model: z.string().nullable(),
  team: teamSchema,
  flow: flowBriefSchema.optional(),
  caching: cachingSchema.optional(),
  /** For a turn of the chat, whose message is in `instructions`. */
  chat: chatBriefSchema.optional(),

  goal: z.string(),
  /** A workflow's goal may quote every input, so a cached step is not shown it, and does not depend on it. */
  omits_goal: z.literal(true).optional(),
  task_priority: z.int(),
  /** Whether the planner would revise the plan if this subtask found it wrong. */
  revisable: z.boolean(),
  /** For the planner's revision and the coordinator: the plan as it stands. */
  plan: z
    .array(subtaskSpecSchema.extend({ status: z.enum(SUBTASK_STATUSES), retired: z.boolean() }))
    .nullable(),
  inputs: z.array(
    z.object({ subtask_id: z.string(), output: storedTextSchema, handoff: handoffSchema.optional() }),
  ),
  /** The workspaces whose merge the subtask starts from. */
  workspaces: z.array(z.string()),
  supplied: z.string().nullable(),
  checks: z.array(checkSchema),
  allow_unchecked: z.boolean(),
  ...termsSchema.shape,
  baseline: storedTextSchema.nullable(),
  /** For validation: the agents that wrote the files, in the order in which they first did. */
  authors: z.array(z.string()).readonly(),
  /** The same, without those of a task that this one revises. */
  own_authors: z.array(z.string()).readonly(),
  /** For validation: the agents that declined what an author then did. */
  decliners: z.array(z.string()),
  /** A package was asked for and no file was written, so the inputs are to be saved as one. */
  save_inputs: z.boolean(),

  budget: z.object({
    cap: capSchema,
    revision: z.int(),
    epoch: z.int(),
    baseline: z.object({ task: spendSchema, agent: spendSchema }),
    /** Whether nothing else draws on a budget, so that a call may shrink to fit what is left of it. */
    alone: z.object({ task: z.boolean(), agent: z.boolean() }),
  }),
  publication: z
    .object({
      target: targetSchema,
      package_sha256: z.string(),
      schedule: z.string().nullable(),
      firing: z.object({ from_date: z.string(), to_date: z.string() }).optional(),
    })
    .optional(),
  /** For packaging and publishing: all that the manifest records. */
  release: z
    .object({
      validation: validationSchema.nullable(),
      review: reviewSchema.nullable(),
      authors: z.array(z.string()).readonly(),
      override: overrideSchema.nullable(),
      approved_by_person: z.boolean(),
      checkpoints: z.array(checkpointSchema),
      models: z.array(z.string()),
      usage: usageSchema,
    })
    .nullable(),
});

/** All that a worker needs for one generation of a subtask, so that it never reads the ledger. */
export type Dispatch = z.infer<typeof dispatchSchema>;

export function dispatchOf(task: Task, subtask: Subtask): Dispatch {
  const { kind, agent, role, instructions, timeout_seconds, generation, manual, last_error, answer } =
    subtask;
  const dependencies = sourcesOf(task.graph, subtask.depends_on);
  // A subtask that stands alone has no plan around it to be wrong, and a weak model calls any tool on offer.
  const isLinked = dependencies.length + (task.graph.dependants.get(subtask.id)?.length ?? 0) > 0;
  const turn = findTurn(task, subtask.id);
  const spokenFor = subtask.origin?.speaks_for;
  // Work on a codebase begins by seeing which of its tests fail.
  const baseline =
    task.source && kind === 'work' && dependencies.length === 0
      ? openingStep(task.graph, 'baseline')
      : undefined;

  return {
    kind,
    agent,
    role,
    instructions,
    timeout_seconds,
    subtask_id: subtask.id,
    execution_id: subtask.executions.at(-1)?.id ?? '',
    generation,
    attempt: subtask.retry_count + 1,
    manual,
    last_error,
    hint: subtask.hint ?? (kind === 'mend' ? task.gate.guidance : null),
    answer,
    model: subtask.model,
    team: teamOf(task, subtask),
    flow: flowBriefOf(task.graph, subtask),
    caching: cachingOf(task, subtask),
    ...(turn && { chat: chatBriefOf(task, turn) }),
    goal: task.goal,
    ...(task.workflow && subtask.cache && { omits_goal: true }),
    task_priority: task.priority,
    revisable: kind === 'work' && isLinked && mayRevise(task),
    plan: isAuxiliary(subtask) && !turn ? planOf(task) : null,
    inputs: (spokenFor ? [subtaskOf(task.graph, spokenFor)] : baseline ? [baseline] : dependencies).map(
      inputOf,
    ),
    workspaces: startOf(task, subtask, dependencies),
    supplied: task.supplied,
    checks: [...task.checks],
    allow_unchecked: task.allow_unchecked,
    ...termsOf(task),
    baseline: task.baseline,
    authors: kind === 'validate' ? evidenceOf(task).authors : [],
    own_authors: kind === 'validate' ? evidenceOf({ ...task, earlier: null }).authors : [],
    decliners: kind === 'validate' ? declinersOf(task) : [],
    save_inputs:
      kind === 'validate' && task.package === true && !dependencies.some(isGateStep) && !hasWork(task),
    budget: budgetOf(task, agent, turn !== undefined),
    release: isRelease(subtask) ? releaseOf(task) : null,
    ...(subtask.target && { publication: publicationOf(task, subtask.target) }),
  };
}

function inputOf({ id, output, handoff }: Subtask): Dispatch['inputs'][number] {
  return { subtask_id: id, output: output ?? '', ...(handoff && { handoff }) };
}

function startOf(task: Task, subtask: Subtask, dependencies: readonly Subtask[]): string[] {
  const first = subtask.origin ? subtask.origin.workspace : (task.earlier?.workspace ?? task.supplied);
  const parents = dependencies.length > 0 ? dependencies.map(({ workspace }) => workspace) : [first];
  // An execution that made the claim itself merges these at that step, on every replay.
  const legacy =
    subtask.claimed_in === subtask.executions.at(-1)?.id ? [] : lockOf(task, subtask)?.workspaces;
  return [...new Set([...parents, ...(legacy ?? [])].filter((id) => id !== null))];
}

/** A turn of the chat does not wait for others' reservations, so it always makes do with what is left. */
function budgetOf(task: Task, agent: string, isChat: boolean): Dispatch['budget'] {
  const { cap, revision, epoch, baseline } = task.budget;
  const isAlone = isChat || Math.min(slotsOf(task, null), task.max_parallel) === 1;
  return {
    cap,
    revision,
    epoch,
    baseline: { task: spentIn(baseline, null), agent: spentIn(baseline, agent) },
    alone: { task: isAlone, agent: isAlone || slotsOf(task, agent) === 1 },
  };
}

function declinersOf({ graph }: Task): string[] {
  return [...new Set(graph.subtasks.filter(isAuthor).flatMap(({ declined_by }) => declined_by))];
}

function planOf({ graph }: Task): Dispatch['plan'] {
  const work = graph.subtasks.filter(({ kind }) => kind === 'work' || kind === 'flow').map(asPlannerSees);
  return work.map((subtask) => ({
    ...specOf(subtask),
    status: subtask.status,
    retired: !isPlanned(subtask),
  }));
}

function checkpointsOf({ source, earlier, graph }: Task): Checkpoint[] {
  if (!source) return [];
  const authors = graph.subtasks.filter(isAuthor).sort((a, b) => a.completion - b.completion);
  const own = authors.map(({ kind, instructions, workspace }) => ({
    title: kind === 'mend' ? 'Mend what the gate sent back' : titleOf(instructions),
    workspace,
  }));
  return [...(earlier ? [earlier] : []), ...own].flatMap(({ title, workspace }) =>
    workspace ? [{ title, workspace }] : [],
  );
}

function publicationOf({ released, trigger }: Task, target: Target): Dispatch['publication'] {
  return released
    ? { target, package_sha256: released.sha256, schedule: trigger?.schedule ?? null, firing: trigger?.dates }
    : undefined;
}

function releaseOf(task: Task): Dispatch['release'] {
  const evidence = evidenceOf(task);
  const approved_by_person = task.gate.approved === evidence.validation?.files_sha256;
  return {
    ...evidence,
    approved_by_person,
    checkpoints: checkpointsOf(task),
    models: modelsOf(task),
    usage: task.usage,
  };
}

/** What a report needs to say which dispatch it is about. */
export function addressOf({
  subtask_id,
  execution_id,
  generation,
}: Dispatch): Pick<Dispatch, 'subtask_id' | 'execution_id' | 'generation'> {
  return { subtask_id, execution_id, generation };
}
