/** Records each task when it finishes. The event only names it: what is kept comes from the ledger as it now stands. */
import type { Reaction } from '../../bus/subscriber.js';
import { forEachAtOnce } from '../../concurrency.js';
import { readEntries, type JournalEntry } from '../../core/journal.js';
import type { TaskStore } from '../../core/task-store.js';
import { isGateStep } from '../../domain/subtask.js';
import { isFinished, type Task } from '../../domain/task.js';
import type { Ports } from '../../ports/index.js';
import { readLearning } from '../settings.js';
import { needsJournals } from './attempts.js';
import { comparedWith, observe, observedIn, type Sources } from './observe.js';
import { RunRecord } from './store.js';

const READS_AT_ONCE = 8;

async function sourcesOf(task: Task, tasks: TaskStore): Promise<Sources> {
  const contents = tasks.contents.of(task.project);
  const observed = observedIn(task);
  const ids = [...observed, ...task.graph.subtasks.filter(isGateStep)]
    .filter(needsJournals)
    .flatMap(({ executions }) => executions.map(({ id }) => id));
  const journals = new Map<string, JournalEntry[]>();
  const stored = ids.length > 0 ? await tasks.log.archives.journals(task, ids) : {};
  for (const [id, bodies] of Object.entries(stored)) journals.set(id, await readEntries(bodies, contents));

  const compared = observed.flatMap((subtask) => {
    const others = comparedWith(task, subtask);
    return others.length > 0 ? [subtask, ...others] : [];
  });
  const outputs = new Map<string, string>();
  await forEachAtOnce(new Set(compared), READS_AT_ONCE, async ({ id, output }) =>
    outputs.set(id, await contents.getText(output ?? '')),
  );
  return { journals, outputs };
}

export function historyReaction({
  ports,
  tasks,
}: {
  readonly ports: Ports;
  readonly tasks: TaskStore;
}): Reaction {
  return {
    types: ['task.completed', 'task.failed', 'task.cancelled', 'task.rated'],
    async react({ project, data }, signal) {
      if (!(await readLearning(ports.records, project)).enabled) return;
      const head = await tasks.log.load({ project, task_id: String(data.task_id) });
      if (!head?.task.learning || head.task.learning.practice || !isFinished(head.task)) return;
      const run = observe(head.task, await sourcesOf(head.task, tasks));
      signal.throwIfAborted();
      if (run) await new RunRecord(ports.records, head.task).write(run, head.seq, ports.clock.now());
    },
  };
}
