import { Announcement } from '../bus/announce.js';
import { taskEnvelope } from '../bus/task-envelope.js';
import type { Ports } from '../ports/index.js';
import type { LedgerEntry } from '../ports/storage.js';
import { countEvents } from '../telemetry/event-metrics.js';
import { publicEvents } from './public-events.js';
import { writeSpendRows } from './spend.js';
import { cacheKey } from './task-log.js';
import type { TaskStore } from './task-store.js';

/** Follows the ledger's stream. It makes good whatever a writer's crash left undone, and tells the bus. */
export function createRelay(
  tasks: TaskStore,
  { bus, records, metrics }: Ports,
): (entries: readonly LedgerEntry[]) => Promise<void> {
  async function relayTask(entries: readonly [LedgerEntry, ...LedgerEntry[]]): Promise<void> {
    const [{ project, task_id }] = entries;
    const commits = await Promise.all(entries.map((entry) => tasks.log.open(entry)));
    const head = await tasks.log.loadRemains({ project, task_id });
    const recorded = commits.flatMap(({ events }) => events);
    const undone = entries.flatMap((entry, index) =>
      tasks.outbox.hasPerformed(entry) ? [] : (commits[index]?.events ?? []),
    );
    if (typeof head === 'object') {
      if (undone.length > 0) await tasks.outbox.perform(head, undone);
      if (recorded.some(({ type }) => type === 'execution.charged')) await writeSpendRows(records, head);
    }

    const announcement = new Announcement({ bus, records });
    if (await announcement.hasAudience(project)) {
      const schedule = typeof head === 'object' ? head.task.trigger?.schedule : undefined;
      const mark = typeof head === 'object' && head.task.learning?.practice && { practice: true as const };
      const events = commits.flatMap((commit) => publicEvents(task_id, commit));
      await announcement.publish(
        events.map((event) => ({ ...taskEnvelope({ project, task_id }, event, schedule), ...mark })),
      );
    }
    if (metrics) countEvents(metrics, recorded);
  }

  return async (entries) => {
    const byTask = new Map<string, [LedgerEntry, ...LedgerEntry[]]>();
    for (const entry of entries) {
      const earlier = byTask.get(cacheKey(entry));
      if (earlier) earlier.push(entry);
      else byTask.set(cacheKey(entry), [entry]);
    }
    await Promise.all([...byTask.values()].map(relayTask));
  };
}
