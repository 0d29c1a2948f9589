import { ContextStore } from '../context/store.js';
import type { TaskStore } from '../core/task-store.js';
import { isAtRest } from '../domain/task.js';
import type { Ports } from '../ports/index.js';

/** How long a client may repeat a write under the same `Idempotency-Key`. */
const REPEAT_MS = 86_400_000;

/** A task's receipts go with it. The project's go once their writer can no longer come back. */
export function dropSpentReceipts(
  project: string,
  { log }: TaskStore,
  ports: Pick<Ports, 'records' | 'clock'>,
): Promise<void> {
  return new ContextStore(ports, { project }).dropReceipts(async ({ updated_at, updated_by }) => {
    if (Date.parse(updated_at) + REPEAT_MS > ports.clock.now()) return false;
    const head = 'task_id' in updated_by && (await log.load({ project, task_id: updated_by.task_id }));
    return !head || isAtRest(head.task);
  });
}
