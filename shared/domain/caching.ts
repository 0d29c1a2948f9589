/** When a task's work may come from the caches, and when what it left there may be used or must go. */
import { z } from 'zod';
import { addSaving, NO_SAVING, type CacheRef, type CacheUse, type Saving } from './cache-use.js';
import { lineageOf } from './children.js';
import type { Escalation } from './escalation.js';
import type { TaskEvent } from './events.js';
import { assuranceSchema } from './evidence.js';
import { approves } from './flow.js';
import { evidenceOf } from './gate.js';
import { findSubtask, sourcesOf } from './graph.js';
import { familyOf } from './groups.js';
import { isAuthor, isPlanned, type Subtask } from './subtask.js';
import type { Task } from './task.js';

export const cachingSchema = z.object({
  /** Whether the whole result is cached: a subtask's, or a reviewer's approval. */
  result: z.boolean(),
  responses: z.boolean(),
  pages: z.boolean(),
  /** It has been tried before, so it takes nothing from a cache. What it makes may still go there. */
  fresh: z.boolean(),
  /** How many earlier subtasks ask the very same. Each wants an answer of its own, as votes and drafts do. */
  twins: z.int().optional(),
  /** For a review: how strong the evidence before it is. */
  assurance: assuranceSchema.optional(),
});

/** What one dispatch may do with the caches. */
export type Caching = z.infer<typeof cachingSchema>;

/** No judge or mender is among these: an old reply must not pass for a new look at the files. */
const REUSES_RESPONSES: readonly Subtask['kind'][] = ['plan', 'work', 'delegate', 'consult'];

/** Asking for every author's work to be cached is what asks for its approval to be. */
function reusesApproval({ graph }: Task): boolean {
  const authors = graph.subtasks.filter(isAuthor);
  return (authors.length > 0 ? authors : graph.subtasks.filter(isPlanned)).every(
    ({ kind, cache, bypassed }) => kind === 'flow' || (cache ?? bypassed),
  );
}

function isRepeat({ graph, forked_from }: Task, subtask: Subtask): boolean {
  if (forked_from) return true;
  if (subtask.kind === 'review' && graph.subtasks.filter(({ kind }) => kind === 'review').length > 1)
    return true;
  return lineageOf(graph, subtask).some(({ executions }) => executions.length > 1);
}

function twinsBefore({ graph }: Task, { id, agent, instructions, depends_on }: Subtask): number {
  const isTwin = (other: Subtask): boolean =>
    other.instructions === instructions &&
    other.agent === agent &&
    isPlanned(other) &&
    other.depends_on.length === depends_on.length &&
    other.depends_on.every((each, index) => each === depends_on[index]);
  return graph.subtasks.slice(0, graph.positions.get(id)).filter(isTwin).length;
}

export function cachingOf(task: Task, subtask: Subtask): Caching | undefined {
  const { bypass = false, pages = false, responses = false } = task.cache ?? {};
  const { kind } = subtask;
  const isReview = kind === 'review' && reusesApproval(task);
  const uses = {
    result: isReview || (kind === 'work' && subtask.cache === true),
    responses: responses && REUSES_RESPONSES.includes(kind),
    pages,
  };
  // Practice measures what an agent does now.
  if (bypass || task.learning?.practice || !Object.values(uses).includes(true)) return undefined;
  return {
    ...uses,
    fresh: isRepeat(task, subtask),
    ...(subtask.cache && { twins: twinsBefore(task, subtask) }),
    ...(isReview && { assurance: evidenceOf(task).validation?.assurance }),
  };
}

export interface Verdicts {
  /** Entries that waited for the gate, and may now be used. */
  readonly accepted: readonly CacheRef[];
  readonly rejected: readonly CacheRef[];
}

const POOR_RATING = 2;

/** An approval that was dismissed, or never given, rejects nothing. */
function wasRefused({ escalations }: Task, approval: Escalation['kind']): boolean {
  return escalations.some(({ kind, answer }) => kind === approval && answer !== null && !approves(answer));
}

/** What a workflow's steps were given and turned down: a person at an approval, or a rule that could not use it. */
export function rejectedInSteps({ graph, escalations }: Task): Set<string> {
  const steps = escalations.flatMap(({ kind, subtask_id, answer }) =>
    kind === 'approval' && answer !== null && !approves(answer)
      ? (findSubtask(graph, subtask_id ?? '') ?? [])
      : [],
  );
  const failedRules = graph.subtasks.filter(
    ({ status, flow, executions }) => status === 'failed' && flow && executions.at(-1)?.started_at === null,
  );
  const given = [...steps, ...failedRules].flatMap(({ depends_on, flow }) => [
    ...depends_on,
    ...(flow?.reads ?? []),
  ]);
  const shown = sourcesOf(
    graph,
    given.filter((id) => graph.positions.has(id)),
  );
  return new Set(shown.flatMap((subtask) => familyOf(graph, subtask)).map(({ id }) => id));
}

function wasSentBack({ graph, escalations }: Task): boolean {
  return (
    graph.subtasks.some(({ kind }) => kind === 'mend') || escalations.some(({ kind }) => kind === 'gate')
  );
}

const VERDICT_EVENTS: ReadonlySet<TaskEvent['type']> = new Set([
  'task.completed',
  'task.failed',
  'task.rolled_back',
  'task.rated',
  'subtask.failed',
  'escalation.resolved',
]);

function mayChangeVerdicts(event: TaskEvent): boolean {
  if (event.type === 'subtasks.added') return event.subtasks.some(({ kind }) => kind === 'mend');
  return event.type === 'escalation.opened' ? event.kind === 'gate' : VERDICT_EVENTS.has(event.type);
}

/** They follow from the task as it stands, so that a late or repeated commit cannot bring back what was rejected. */
export function verdictsOf(task: Task, events: readonly TaskEvent[]): Verdicts | undefined {
  if (!events.some(mayChangeVerdicts) || cacheUsesOf(task).length === 0) return undefined;
  const verdicts = { accepted: [] as CacheRef[], rejected: [] as CacheRef[] };
  const { subtasks } = task.graph;
  const byPerson =
    wasRefused(task, 'package_approval') || task.ratings.some(({ score }) => score <= POOR_RATING);
  const byGate = wasSentBack(task);
  const isPlanRefused = wasRefused(task, 'plan_approval');
  const inSteps = rejectedInSteps(task);
  const hasAuthors = subtasks.some(isAuthor);

  for (const { id, status, wrote_files, kind, executions } of subtasks) {
    // With no author, what the gate judged is the outputs.
    const wasJudged = wrote_files || kind === 'review' || !hasAuthors;
    const isRejected =
      byPerson || inSteps.has(id) || (byGate && wasJudged) || (isPlanRefused && kind === 'plan');
    for (const execution of executions) {
      const isUndone = status !== 'completed' || execution !== executions.at(-1);
      const entries = execution.cache?.entries ?? [];
      if (isUndone || isRejected) verdicts.rejected.push(...entries);
      else if (task.status === 'completed' && execution.cache?.awaits_gate)
        verdicts.accepted.push(...entries);
    }
  }
  return verdicts;
}

function cacheUsesOf({ graph }: Task): CacheUse[] {
  return graph.subtasks.flatMap(({ executions }) => executions.flatMap(({ cache }) => cache ?? []));
}

export function savingOf(task: Task): Saving {
  return cacheUsesOf(task).reduce((sum, { saved }) => addSaving(sum, saved), NO_SAVING);
}
