/** These are in no task's ledger. Their subject is the schedule. */
import { z } from 'zod';
import { entry, text, texts, time } from './entry.js';

const ofFiring = { schedule: text, firing_id: text, causes: texts };

export const SCHEDULE_EVENTS = {
  'schedule.due': entry('The time that was set for a schedule has come. It may since have been changed.', {
    schedule: text,
    due_at: time,
    revision: z.int(),
  }),
  'schedule.fired': entry('A firing made this task.', { ...ofFiring, task_id: text }),
  'schedule.skipped': entry('A firing was left out, by one of the rules for schedules.', {
    ...ofFiring,
    reason: text,
  }),
  'schedule.failed': entry('A firing could not make its task.', { ...ofFiring, reason: text }),
};
