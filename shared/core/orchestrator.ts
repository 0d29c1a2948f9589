import { performPending } from '../chat/act.js';
import { hasCode, messageOf } from '../errors.js';
import type { Ports } from '../ports/index.js';
import { idsIn } from '../telemetry/ids.js';
import { isMalformed, readReport } from './messages.js';
import type { TaskStore } from './task-store.js';

/** Turns one batch of a task's reports into one commit, so that subtasks which finish together do not fight. */
export function createOrchestrator(
  tasks: TaskStore,
  ports: Ports,
  /** The API's limit for each project, which also counts what the coordinator does in a chat. */
  rateLimit?: number,
): (bodies: readonly string[]) => Promise<void> {
  const read = (body: string) =>
    readReport(tasks.contents, body).catch((error: unknown) => {
      if (!isMalformed(error)) throw error;
      // Redelivery cannot mend it, and would hold up the task's other reports.
      ports.logger.error('Dropped a malformed report', { ...idsIn([body]), error: messageOf(error) });
      return undefined;
    });

  return async (bodies) => {
    const messages = (await Promise.all(bodies.map(read))).filter((message) => message !== undefined);
    const [first] = messages;
    if (!first) return;
    await tasks
      .update(first.task, { reports: messages.map(({ report }) => report) })
      .then((task) => performPending(task, { tasks, ports }, rateLimit))
      .catch((error: unknown) => {
        // A timer or a late report may outlive a task that was deleted.
        if (!hasCode(error, 'not_found')) throw error;
      });
  };
}
