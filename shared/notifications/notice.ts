/** What a person is told of an event, in words that suit any channel. */
import type { Typed } from '../bus/catalogue/index.js';
import type { Envelope } from '../bus/envelope.js';
import type { TaskStore } from '../core/task-store.js';
import { excerpt } from '../domain/stored-text.js';
import { openEscalations, type Task } from '../domain/task.js';

export interface Notice {
  /** Muster's own words, with nothing of a user's or a model's. */
  readonly title: string;
  /** Text from users and models, one line each. */
  readonly lines: readonly string[];
  /** The console's page for it. */
  readonly path: string;
  /** Somebody must act, so it comes first in a digest. */
  readonly is_urgent: boolean;
}

const MAX_LINE_CHARACTERS = 400;

/** With no line breaks or direction marks, a text cannot pass for the lines around it. */
function line(label: string, text: string): string {
  const flat = text.replace(/[\s\p{Cc}\u202a-\u202e\u2066-\u2069]+/gu, ' ').trim();
  return `${label}: ${excerpt(flat, MAX_LINE_CHARACTERS)}`;
}

function aboutTask({ type, data }: Typed, task: Task): Notice | undefined {
  const notice = (title: string, ...lines: string[]): Notice => ({
    title,
    lines: [line('Goal', task.goal), ...lines],
    path: `/console/tasks/${task.task_id}`,
    is_urgent: false,
  });
  if (type === 'task.completed') return notice('A task completed');
  if (type === 'task.cancelled') return notice('A task was cancelled');
  if (type === 'task.failed')
    return { ...notice('A task failed', line('Error', data.error)), is_urgent: true };
  if (type === 'budget.warning') {
    const budget = data.agent === null ? `the ${data.scope}'s` : `the agent ${data.agent}'s`;
    const spent = `${data.tokens} tokens and $${data.cost_usd.toFixed(2)} of ${budget} budget`;
    return notice('80% of a budget is spent', line('Spent', spent));
  }
  if (type !== 'escalation.opened' && type !== 'escalation.passed_on') return undefined;
  const open = openEscalations(task).find(({ id }) => id === data.escalation_id);
  if (!open || data.assignee === 'coordinator') return undefined;
  const asked = notice('A task needs an answer', line('Question', open.question));
  return { ...asked, path: '/console/inbox', is_urgent: true };
}

/** Undefined if there is nothing to tell: the task is gone, or its question is not waiting for a person. */
export async function noticeOf(envelope: Envelope, tasks: TaskStore): Promise<Notice | undefined> {
  const event = envelope as unknown as Typed;
  if (event.type === 'schedule.failed') {
    const { schedule, reason } = event.data;
    return {
      title: 'A schedule could not start its task',
      lines: [line('Schedule', schedule), line('Reason', reason)],
      path: `/console/schedules/${encodeURIComponent(schedule)}`,
      is_urgent: true,
    };
  }
  const head = await tasks.log.load({ project: envelope.project, task_id: envelope.subject });
  return head && aboutTask(event, head.task);
}
