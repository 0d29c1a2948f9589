/** Where a task stands, in a size that does not grow with the task. */
import { z } from 'zod';
import type { TaskView } from '../api/schemas/task.js';
import { excerpt } from '../domain/stored-text.js';
import { questionOf, questionSchema } from './questions.js';
import { verdictOf, verdictSchema } from './verdict.js';

const QUESTIONS = 3;
const ERROR_CHARACTERS = 1_000;

export const standingSchema = verdictSchema.extend({
  next: z.string().describe('What to do now.'),
  subtasks_completed: z.int(),
  subtasks_total: z.int(),
  tokens: z.int(),
  cost_usd: z.number().nullable().describe('Null if a model has no known price.'),
  max_tokens: z.number().nullable(),
  max_usd: z.number().nullable(),
  escalations: z.array(questionSchema).describe(`The first ${QUESTIONS} that are open.`),
  untrusted_error: z.string().nullable(),
});

export type Standing = z.infer<typeof standingSchema>;

/** Those that the coordinator is still trying to settle are nobody else's yet. */
export function openQuestions({ open_escalations }: TaskView): TaskView['open_escalations'] {
  return open_escalations.filter(({ assignee }) => assignee === 'person');
}

function nextFor(task: TaskView): string {
  if (openQuestions(task).length > 0)
    return 'Follow how_to_settle for each escalation, then call watch_task.';
  switch (task.status) {
    case 'completed':
      return task.package
        ? 'Call read_output, list_changes, read_evidence or download_package.'
        : 'Call read_output. There are no files.';
    case 'failed':
      return 'Call get_task to see which subtask failed, and retry_subtask if the cause can be mended.';
    case 'cancelled':
      return 'Nothing more will happen.';
    case 'paused':
      return `The user can go on with: muster resume ${task.id}`;
    default:
      return 'Call watch_task.';
  }
}

export function standingOf(task: TaskView): Standing {
  const { subtasks, usage, budget, error } = task;
  return {
    ...verdictOf(task),
    next: nextFor(task),
    subtasks_completed: subtasks.filter(({ status }) => status === 'completed').length,
    subtasks_total: subtasks.length,
    tokens: usage.input_tokens + usage.output_tokens,
    cost_usd: usage.unpriced_calls > 0 ? null : usage.cost_usd,
    max_tokens: budget.max_tokens,
    max_usd: budget.max_usd,
    escalations: openQuestions(task).slice(0, QUESTIONS).map(questionOf),
    untrusted_error: error && excerpt(error, ERROR_CHARACTERS),
  };
}
