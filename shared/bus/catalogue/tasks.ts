/** A task's life, its plan and its budget. */
import { z } from 'zod';
import { ratingSchema } from '../../domain/rating.js';
import { capSchema, limitSchema } from '../../domain/usage.js';
import { entry, ofSubtask, ofSubtasks, ofTask, text } from './entry.js';

export const TASK_EVENTS = {
  'task.created': entry('A task was accepted.', { ...ofTask, goal: text, budget: capSchema }),
  'task.planning': entry('Its status became `planning`.', ofTask),
  'task.running': entry('Its status became `running`.', ofTask),
  'task.paused': entry('It was paused.', ofTask),
  'task.resumed': entry('It was resumed.', ofTask),
  'task.blocked': entry('Nothing can run until an escalation is answered.', ofTask),
  'task.completed': entry('It is done, and `GET /tasks/{task_id}` has its result.', ofTask),
  'task.failed': entry('It failed.', { ...ofTask, error: text }),
  'task.cancelled': entry('It was cancelled.', ofTask),
  'task.reopened': entry('A retry, an edit or a rollback opened a finished task again.', ofTask),
  'task.deleted': entry('It was deleted. Remove any copies of its data.', ofTask),
  'task.rated': entry('A person rated it.', { ...ofTask, ...ratingSchema.omit({ at: true }).shape }),
  'task.prioritized': entry('Its priority changed.', { ...ofTask, priority: z.number() }),
  'task.stops_set': entry('It will pause before these subtasks.', ofSubtasks),
  'task.stop_reached': entry('It paused before this subtask.', ofSubtask),
  'task.stepped': entry('This subtask was let run while the task is paused.', ofSubtask),
  'task.rolled_back': entry('It went back to one subtask, and these will run again.', {
    ...ofSubtask,
    ...ofSubtasks,
  }),

  'plan.edited': entry('These subtasks were added, replaced or removed.', {
    ...ofSubtasks,
    by: z.enum(['person', 'planner']),
  }),
  'plan.revision_requested': entry(
    'The planner was asked to revise: for this failed execution, or by a person.',
    { ...ofTask, cause: text.nullable() },
  ),
  'plan.approved': entry('A person approved the plan.', ofTask),

  'budget.changed': entry("The task's cap changed.", { ...ofTask, cap: capSchema }),
  'budget.warning': entry('80% of a budget is spent.', {
    ...ofTask,
    scope: z.enum(['task', 'agent', 'project']),
    agent: text.nullable(),
    tokens: z.int(),
    cost_usd: z.number(),
    budget: limitSchema.loose(),
  }),
  'budget.throttled': entry('What is left of a budget can carry only so many executions at once.', {
    ...ofTask,
    agent: text.nullable(),
    slots: z.int(),
  }),
  'budget.recounted': entry("The budget's counter was started afresh from the ledger.", ofTask),
};
