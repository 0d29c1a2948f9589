/** Subtasks and their executions. */
import { z } from 'zod';
import { denialSchema } from '../../domain/denial.js';
import { entry, ofSubtask, ofSubtasks, text, texts, time } from './entry.js';

const ofExecution = { ...ofSubtask, execution_id: text };

export const WORK_EVENTS = {
  'subtasks.added': entry('These joined the plan.', ofSubtasks),
  'subtasks.skipped': entry('These will not run.', { ...ofSubtasks, reason: text }),
  'subtasks.cancelled': entry('These were cancelled.', { ...ofSubtasks, reason: text }),
  'subtasks.reopened': entry('These were skipped, and can run after all.', ofSubtasks),

  'subtask.queued': entry('It was dispatched.', { ...ofExecution, generation: z.int() }),
  'subtask.started': entry('A worker took it up.', { ...ofSubtask, model: text.nullable() }),
  'subtask.completed': entry('It is done, and `GET /tasks/{task_id}/subtasks/{subtask_id}` has its output.', {
    ...ofSubtask,
    wrote_files: z.boolean(),
    cached: z.literal(true).optional(),
  }),
  'subtask.failed': entry('It failed, and will not be tried again unasked.', { ...ofSubtask, error: text }),
  'subtask.skipped': entry('Its condition is false, and its dependants run without it.', {
    ...ofSubtask,
    reason: text,
  }),
  'subtask.expanded': entry('A fan-out, loop or nested workflow added these, and waits for them.', {
    ...ofSubtask,
    ...ofSubtasks,
  }),
  'subtask.retrying': entry('An attempt failed, and another will follow.', {
    ...ofSubtask,
    error: text,
    not_before: time,
  }),
  'subtask.retried': entry('A retry was asked for.', ofSubtask),
  'subtask.dead_lettered': entry('Its dispatch failed every delivery.', ofSubtask),
  'subtask.passed_over': entry('Its call does not fit the budget, so others go first.', ofSubtask),
  'subtask.deferred': entry('It waits for budget or for an endpoint.', {
    ...ofSubtask,
    reason: text,
    not_before: time.nullable(),
  }),
  'subtask.recovered': entry('Its worker or its dispatch was lost, and it goes on from its journal.', {
    ...ofSubtask,
    crashed: z.boolean(),
  }),
  'subtask.blocked': entry('It waits for an escalation.', ofSubtask),
  'subtask.unblocked': entry('It waits for the escalation no longer.', ofSubtask),
  'subtask.prioritized': entry('Its priority changed.', { ...ofSubtask, priority: z.number() }),
  'subtask.waiting': entry('It waits for other subtasks, for mail or for a runner.', {
    ...ofSubtask,
    reason: text.nullable(),
  }),
  'subtask.wait_changed': entry('One of the things that it waits for has moved on.', ofSubtask),
  'subtask.woken': entry('Its wait for something outside has ended.', ofSubtask),
  'subtask.delegated': entry('It started a child.', {
    ...ofSubtask,
    child: z.object({ id: text, kind: text, agent: text, instructions: text }),
  }),
  'subtask.declined': entry('Its agent passed it to another.', {
    ...ofSubtask,
    agent: text,
    reason: text,
    to: text,
  }),
  'subtask.claimed': entry('It claimed paths in the middle of its work.', { ...ofSubtask, patterns: texts }),

  'execution.charged': entry('Model calls were charged to the task.', {
    ...ofExecution,
    model: text,
    usage: z.object({
      input_tokens: z.int(),
      cached_input_tokens: z.int(),
      output_tokens: z.int(),
      cost_usd: z.number(),
      calls: z.int(),
      estimated_calls: z.int(),
      unpriced_calls: z.int(),
      over_cap_calls: z.int(),
    }),
  }),
  'execution.progressed': entry('What the agent is doing now.', { ...ofExecution, activity: text }),
  'execution.denied': entry('A tool call was refused.', {
    ...ofExecution,
    agent: text,
    number: z.int(),
    ...denialSchema.shape,
  }),
  'execution.used_sandbox': entry('It ran checks or commands.', {
    ...ofExecution,
    runs: z.int(),
    ms: z.number(),
  }),
  'execution.revoked': entry('It was taken from its worker or its runner.', ofExecution),
  'execution.closed': entry('A revoked execution has given its last bill.', ofExecution),
};
