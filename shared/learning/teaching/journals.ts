/** What a task's journals say: the notes that its agents kept, the lessons that they got, and what else they read. */
import type { ToolRecord } from '../../agents/tools/tool.js';
import { readEntries, type JournalEntry } from '../../core/journal.js';
import type { TaskStore } from '../../core/task-store.js';
import type { Task } from '../../domain/task.js';
import type { Advice } from '../advice.js';

export interface Note {
  readonly subtask_id: string;
  readonly execution_id: string;
  readonly position: number;
  readonly agent: string;
  readonly text: string;
}

export interface Reading {
  readonly notes: Note[];
  /** The ids of all the advice that was given. */
  readonly advised: string[];
  /** How outside text may have reached a model in the task. Null if it cannot have. */
  exposure: string | null;
}

const MAX_JOURNALS = 1_000;

// Only what is listed is trusted, so that a tool or a step that is added later is not.
const INSIDE_TOOLS = [
  'remember',
  'escalate',
  'delegate',
  'ask',
  'decline',
  'hand_off',
  'send_message',
  'wait_for_mail',
];
const INSIDE_STEPS = ['prompt', 'cache', 'answer', 'permission', 'wait', 'mail', 'compaction'];

/** Outputs, mail and questions carry text anywhere in a task, so what one of its agents saw counts for them all. */
function exposureOf(task: Task): string | null {
  if (task.supplied !== null || task.checks.length > 0) return 'The task had files or checks.';
  if (task.earlier ?? task.forked_from) return "The task began from another task's work.";
  if (task.read) return 'The task quotes text from an integration.';
  if (task.trigger) return "A schedule began the task, and may have quoted another's output.";
  const isReused = task.graph.subtasks.some(({ executions }) =>
    executions.some(({ cache }) => cache?.status === 'hit'),
  );
  if (isReused) return "The task took another's work from the cache.";
  return null;
}

function exposureIn(entry: JournalEntry): string | null {
  if (entry.type === 'hold') return 'An outside program worked on the task.';
  if (entry.type !== 'step' || INSIDE_STEPS.includes(entry.name)) return null;
  if (entry.name === 'advice')
    return (entry.value as Advice[]).some(({ unreviewed }) => unreviewed)
      ? 'An agent in the task was given advice that no person has approved.'
      : null;
  if (entry.name !== 'tool')
    return `An agent in the task read outside text, in a step of the kind "${entry.name}".`;
  const { tool } = entry.value as ToolRecord;
  // A model can call a tool by any name, and these words are shown to whoever approves the lesson.
  const name = /^[\w-]{1,40}$/.test(tool) ? tool : 'a tool';
  return INSIDE_TOOLS.includes(tool) ? null : `An agent in the task used ${name}.`;
}

/** Of a very large task it reads the latest executions, and then vouches for none. */
export async function readJournals(
  task: Task,
  { log, contents }: TaskStore,
  signal: AbortSignal,
): Promise<Reading> {
  const executions = task.graph.subtasks.flatMap(({ id: subtask_id, executions }) =>
    executions.map(({ id, agent }) => ({ subtask_id, execution_id: id, agent })),
  );
  const tooMany =
    executions.length > MAX_JOURNALS ? 'The task is too large to trace what its agents read.' : null;
  const reading: Reading = { notes: [], advised: [], exposure: exposureOf(task) ?? tooMany };

  for (const execution of executions.slice(-MAX_JOURNALS)) {
    signal.throwIfAborted();
    const bodies = Object.values(await log.archives.journals(task, [execution.execution_id])).flat();
    for (const [position, entry] of (await readEntries(bodies, contents.of(task.project))).entries()) {
      reading.exposure ??= exposureIn(entry);
      if (entry.type !== 'step') continue;
      if (entry.name === 'advice') reading.advised.push(...(entry.value as Advice[]).map(({ id }) => id));
      const text = entry.name === 'tool' && (entry.value as ToolRecord).note;
      if (text) reading.notes.push({ ...execution, position, text });
    }
  }
  return reading;
}
