/** A whole result in the cache: a subtask's output, handoff and files, or a reviewer's approval. */
import type { AgentContext } from '../agents/context.js';
import type { CacheRef, Saving } from '../domain/cache-use.js';
import type { StoredText } from '../domain/stored-text.js';
import type { JobResult } from '../execution/jobs/job.js';
import { storeFile } from '../workspace/files.js';
import type { Change } from '../workspace/workspace.js';
import { extraInputOf, resultKeyOf } from './result-key.js';
import type { Costed } from './store.js';

interface CachedResult extends Costed {
  readonly result: JobResult;
  /** Null content deletes the file. */
  readonly files: readonly { path: string; base64: string | null; executable: boolean }[];
}

/** A hit as the journal keeps it. From here on the task has its own copy, whatever becomes of the entry. */
interface Restored extends Costed, Pick<JobResult, 'handoff' | 'review'> {
  readonly ref: CacheRef;
  readonly output: StoredText;
  readonly changes: readonly Change[];
}

export interface Lookup {
  readonly key: string;
  readonly model: string;
  readonly outcome: 'hit' | 'miss' | 'passed_by';
  readonly restored?: Restored;
}

export async function lookUpResult(context: AgentContext): Promise<Lookup> {
  const { task, dispatch, contents } = context.execution;
  const asked = { key: await resultKeyOf(context), model: context.model.name };
  if (dispatch.caching?.fresh || extraInputOf(dispatch)) return { ...asked, outcome: 'passed_by' };
  const hit = await context.cache.find<CachedResult>('subtasks', asked.key, task.task_id);
  if (!hit) return { ...asked, outcome: 'miss' };

  const { result, files, saving } = hit.value;
  const changes: Change[] = [];
  for (const { path, base64, executable } of files) {
    const file =
      base64 === null ? null : await storeFile(contents, Buffer.from(base64, 'base64'), executable);
    changes.push({ path, file });
  }
  const output = await contents.putText(result.output);
  return { ...asked, outcome: 'hit', restored: { ...result, ref: hit.ref, saving, output, changes } };
}

export async function restoreCachedResult(
  { execution, copy, phrase }: AgentContext,
  { handoff, review, changes, ...restored }: Restored,
): Promise<JobResult> {
  copy.apply(changes);
  const output = await execution.contents.getText(restored.output);
  if (!review) return { output, handoff };
  return { output: `${output}\n${phrase('review_reused')}`, review: { ...review, reused: true } };
}

/** Resolves to why it was not stored, if it was not. */
export async function storeResult(
  { execution: { task, dispatch }, copy, cache }: AgentContext,
  key: string,
  made: { readonly result: JobResult; readonly saving: Saving; readonly awaits_gate: boolean },
): Promise<string | undefined> {
  const { result, saving, awaits_gate } = made;
  if (result.review && result.review.verdict !== 'approve') return 'Only an approval is reused.';
  const { changes } = copy;
  const bytes = changes.reduce((sum, { file }) => sum + (file?.bytes ?? 0), 0);
  const obstacle = await cache.obstacleTo('subtasks', bytes);
  if (obstacle) return obstacle;

  const files: CachedResult['files'][number][] = [];
  for (const { path, file } of changes) {
    const base64 = file && Buffer.from(await copy.readBytes(file)).toString('base64');
    files.push({ path, base64, executable: file?.executable ?? false });
  }
  const value: CachedResult = { result, files, saving };
  return cache.store('subtasks', key, value, {
    maker: dispatch.execution_id,
    task_id: task.task_id,
    awaits_gate,
  });
}
