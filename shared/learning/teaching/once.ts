import { keys } from '../../core/keys.js';
import { encodeRecord } from '../../core/versions.js';
import type { Records, TaskRef } from '../../ports/storage.js';

/**
 * Skips work that has been done for a task, for as long as the task is kept, even if what the work made is gone.
 * The receipt is written afterwards, so the work must itself bear being done twice.
 */
export async function unlessDone(
  records: Records,
  task: TaskRef,
  name: string,
  work: () => Promise<void>,
): Promise<void> {
  const key = { partition: keys.ofTask(task), sort: `learned#${name}` };
  if (await records.get(key)) return;
  await work();
  await records.put({ ...key, version: 1, body: encodeRecord({}) });
}
