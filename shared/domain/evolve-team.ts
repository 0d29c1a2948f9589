import type { LockEvent, MessageSent } from './events.js';
import { subtaskOf, updateSubtask } from './graph.js';
import type { Mailbag } from './mail.js';
import { describeWait } from './requests.js';
import type { Task } from './task.js';

export function evolveMail({ count, messages }: Mailbag, { message }: MessageSent, at: string): Mailbag {
  return { count: Math.max(count, message.number), messages: [...messages, { ...message, at }] };
}

/** What undone work said is unsaid. */
export function rewindMail({ count, messages }: Mailbag, undone: readonly string[]): Mailbag {
  const senders = new Set<string | null>(undone);
  return { count, messages: messages.filter(({ from }) => !senders.has(from)) };
}

export function evolveLocks({ locks, graph }: Task, event: LockEvent, at: string): Partial<Task> {
  const { subtask_id, number } = event;
  switch (event.type) {
    case 'lock.requested': {
      const { patterns, workspaces } = event;
      const waiting_for = `Waiting for other tasks to release ${patterns.join(', ')}.`;
      return {
        locks: [...locks, { subtask_id, number, patterns, workspaces, held: false, since: at }],
        locks_taken: number,
        graph: updateSubtask(graph, subtask_id, { lock_number: number, waiting_for }),
      };
    }
    case 'lock.granted': {
      const { wait } = subtaskOf(graph, subtask_id);
      return {
        locks: locks.map((lock) => (lock.number === number ? { ...lock, held: true } : lock)),
        graph: updateSubtask(graph, subtask_id, { waiting_for: wait && describeWait(wait) }),
      };
    }
    case 'lock.released':
      return { locks: locks.filter((lock) => lock.number !== number) };
  }
}
