/** Runs a job between two journaled steps: looking for its result, and storing what it made. */
import type { AgentContext } from '../agents/context.js';
import type { Journal } from '../core/journal.js';
import { addSaving, NO_SAVING, type CacheUse } from '../domain/cache-use.js';
import { spendOf } from '../domain/usage.js';
import type { Job, JobResult } from '../execution/jobs/job.js';
import { reasonNotToStore } from './result-key.js';
import { lookUpResult, restoreCachedResult, storeResult, type Lookup } from './results.js';
import { count, tallyOf } from './tally.js';

export async function runThroughCaches(
  job: Job,
  context: AgentContext,
  journal: Journal,
): Promise<JobResult & { cache?: CacheUse }> {
  const { execution, history, model } = context;
  const { caching } = execution.dispatch;
  const lookup = caching?.result ? await execution.step('cache', () => lookUpResult(context)) : undefined;
  const result = await (lookup?.restored ? restoreCachedResult(context, lookup.restored) : job(context));
  if (!lookup && !model.responses && !history.some(({ saved }) => saved)) return result;

  // As a step, it is not done again by a late redelivery, which could bring back an entry that was rejected since.
  const isLive = !execution.isReplaying;
  const cache = await execution.step('cache', () => store(context, journal, result, lookup));
  if (isLive) await countLookups(context, lookup);
  return { ...result, cache };
}

async function store(
  context: AgentContext,
  journal: Journal,
  result: JobResult,
  lookup: Lookup | undefined,
): Promise<CacheUse> {
  if (lookup?.restored) {
    const { ref, saving } = lookup.restored;
    return { status: 'hit', model: lookup.model, saved: saving, entries: [ref] };
  }
  const { execution, copy, history, model } = context;
  const awaits_gate = copy.changes.length > 0 || result.review !== undefined;
  const saved = history
    .flatMap((record) => record.saved ?? [])
    .reduce(addSaving, model.responses?.tally.saved ?? NO_SAVING);
  const use: CacheUse = {
    status: null,
    saved,
    entries: (await model.responses?.store(awaits_gate)) ?? [],
    ...(awaits_gate && { awaits_gate }),
  };
  if (!lookup) return use;

  const spent = { hits: 0, ...spendOf(journal.bill.usage), ms: Math.round(journal.workedMs) };
  const saving = { ...addSaving(spent, saved), hits: 1 };
  const reason =
    reasonNotToStore(context, journal.entries, lookup.model) ??
    (await storeResult(context, lookup.key, { result, saving, awaits_gate }));
  if (reason !== undefined) return { ...use, status: 'not_stored', reason };
  const ref = { kind: 'subtasks', key: lookup.key, maker: execution.dispatch.execution_id } as const;
  return { ...use, status: 'stored', entries: [...use.entries, ref] };
}

async function countLookups(
  { execution: { task, dispatch }, storage: { records }, model }: AgentContext,
  lookup: Lookup | undefined,
): Promise<void> {
  const by = { project: task.project, execution_id: dispatch.execution_id };
  if (lookup && lookup.outcome !== 'passed_by')
    await count(records, by, 'subtasks', tallyOf(lookup.restored?.saving));
  if (model.responses) await count(records, by, 'responses', model.responses.tally);
}
