/** Reads a project's executions, oldest task first, holding one journal and one page at a time. */
import { readEntries } from '../../core/journal.js';
import { keys } from '../../core/keys.js';
import { taskRowKey, type TaskRow } from '../../core/listings.js';
import { eachRecord } from '../../core/pages.js';
import { decodeRecord } from '../../core/versions.js';
import type { Execution, Subtask } from '../../domain/subtask.js';
import type { Task } from '../../domain/task.js';
import { conversationsIn } from '../../export/conversations.js';
import type { TrainingExample } from '../../export/example.js';
import { outcomeOf } from '../../export/outcome.js';
import { redact } from '../../export/redact.js';
import { pageQueryOf, pageView } from '../paging.js';
import type { Caller } from '../route.js';
import type { TrainingFilter, TrainingPage } from '../schemas/export.js';

/** A page ends once it has this much. With its last execution it still fits a Lambda's reply. */
const PAGE_BYTES = 1_000_000;
const MAX_EXECUTION_BYTES = 3_000_000;
const PAGE_MS = 10_000;

/** A place is a task's row, a space, and one of its executions or else this, which sorts after them all. */
const END_OF_TASK = '~';

interface Attempt {
  readonly place: string;
  readonly subtask: Subtask;
  readonly execution: Execution;
}

async function* tasksFrom(place: string, query: TrainingFilter, caller: Caller): AsyncGenerator<Task> {
  const { tasks, ports, project } = caller;
  const since = query.since ? new Date(query.since).toISOString() : '';
  if (query.task_id !== undefined) {
    const { task } = await tasks.require({ project, task_id: query.task_id });
    if (task.created_at >= since) yield task;
    return;
  }
  // Without its last character, the row at which the last page ended is read again.
  const row = place.split(' ', 1).join().slice(0, -1);
  for await (const { body } of eachRecord(ports.records, keys.tasks(project), row > since ? row : since)) {
    const head = await tasks.log.load({ project, task_id: (decodeRecord(body) as TaskRow).task_id });
    if (head) yield head.task;
  }
}

/** Practice is left out, since training on it would spoil the problems that are held out. */
function attemptsOf(task: Task): Attempt[] {
  const row = taskRowKey(task).sort;
  return (task.learning?.practice ? [] : task.graph.subtasks)
    .flatMap((subtask) =>
      subtask.executions.map((execution) => ({
        place: `${row} ${execution.queued_at}${execution.id}`,
        subtask,
        execution,
      })),
    )
    .sort((a, b) => (a.place < b.place ? -1 : 1));
}

/** A null is a conversation that is left out. */
async function examplesOf(
  task: Task,
  { subtask, execution }: Attempt,
  query: TrainingFilter,
  { tasks, agentsOf }: Caller,
): Promise<(TrainingExample | null)[]> {
  const { id, agent, model, usage, finished_at } = execution;
  if (finished_at === null || usage.calls === 0 || agent !== (query.agent ?? agent)) return [];
  const outcome = outcomeOf(task, subtask, execution);
  if (query.released !== undefined && query.released !== String(outcome.released)) return [];

  const contents = tasks.contents.of(task.project);
  const entries = await readEntries((await tasks.log.archives.journals(task, [id]))[id] ?? [], contents);
  const conversations = await conversationsIn(entries, { contents, phrase: await agentsOf(task).phrases() });
  const fits = Buffer.byteLength(JSON.stringify(conversations)) <= MAX_EXECUTION_BYTES;
  const about = { task_id: task.task_id, subtask_id: subtask.id, execution_id: id, kind: subtask.kind };
  return Promise.all(
    conversations.map(async (conversation) => {
      if (!conversation || !fits) return null;
      const { messages, redactions } = await redact(conversation.messages);
      const metadata = { ...about, agent, model, finished_at, redactions, outcome };
      return { ...conversation, messages, metadata };
    }),
  );
}

export async function readTrainingPage(query: TrainingFilter, caller: Caller): Promise<TrainingPage> {
  const { clock } = caller.ports;
  const { after = '', limit } = pageQueryOf(query);
  const endMs = clock.now() + PAGE_MS;
  const items: TrainingExample[] = [];
  let [skipped, bytes] = [0, 0];
  const isFull = (): boolean => items.length >= limit || bytes >= PAGE_BYTES || clock.now() > endMs;
  const pageTo = (next: string | null): TrainingPage => ({ ...pageView({ items, next }), skipped });

  for await (const task of tasksFrom(after, query, caller)) {
    for (const attempt of attemptsOf(task).filter(({ place }) => place > after)) {
      const examples = await examplesOf(task, attempt, query, caller);
      items.push(...examples.filter((example) => example !== null));
      skipped += examples.filter((example) => example === null).length;
      bytes += Buffer.byteLength(JSON.stringify(examples));
      if (isFull()) return pageTo(attempt.place);
      // The local store answers without leaving the event loop, which would hold up every other request.
      if (examples.length > 0) await clock.sleep(0);
    }
    const end = `${taskRowKey(task).sort} ${END_OF_TASK}`;
    if (isFull() && end > after) return pageTo(end);
  }
  return pageTo(null);
}
