/** How far a task's work can be trusted, in Muster's own words. Every result that shows the work carries this. */
import { z } from 'zod';
import type { TaskView } from '../api/schemas/task.js';
import type { Assurance } from '../domain/evidence.js';
import { TASK_STATUSES, type TaskStatus } from '../domain/task-status.js';

export const verdictSchema = z.object({
  task_id: z.string(),
  status: z.enum(TASK_STATUSES),
  proven: z.boolean().describe('True only if the submitted checks passed and a reviewer approved.'),
  verdict: z.string().describe('What has and has not been shown. Pass it on to the user.'),
});

const UNFINISHED: Readonly<Record<Exclude<TaskStatus, 'completed'>, string>> = {
  planning: 'NOT DONE: it is being planned.',
  running: 'NOT DONE: it is still running.',
  paused: 'NOT DONE: it is paused.',
  blocked: 'NOT DONE: it is waiting for an answer.',
  failed: 'NOT DONE: it failed.',
  cancelled: 'NOT DONE: it was cancelled.',
};

const COMPLETED: Readonly<Record<Assurance | 'unchecked', string>> = {
  user_checks: 'Done and proven: the submitted checks passed, and a reviewer approved these files.',
  agent_checks: "Finished, NOT PROVEN: a reviewer approved, but the only checks were the agents' own.",
  review_only: 'Finished, NOT PROVEN: a reviewer approved, but no check was run.',
  overridden: 'Finished, NOT PROVEN: the gate was shut, and a person released the files anyway.',
  unchecked: 'Finished, NOT PROVEN: its output was neither checked nor reviewed.',
};

export function verdictOf({ id, status, result }: TaskView): z.infer<typeof verdictSchema> {
  if (status !== 'completed') return { task_id: id, status, proven: false, verdict: UNFINISHED[status] };
  const assurance = result?.assurance ?? 'unchecked';
  return { task_id: id, status, proven: assurance === 'user_checks', verdict: COMPLETED[assurance] };
}
