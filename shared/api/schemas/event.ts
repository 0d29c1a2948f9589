/** A task's events. The catalogue in `shared/bus` has the data of each type. */
import { z } from 'zod';
import { time, waitSeconds } from './common.js';

const eventNumber = z.coerce.number().int().min(0);

export const eventQuerySchema = z.strictObject({
  after: eventNumber.default(0).describe('Give the events after this `seq`.'),
  cursor: eventNumber.optional().describe("The last page's `next_cursor`, in place of `after`."),
  wait: waitSeconds.describe('Seconds to wait if there are none yet.'),
  limit: z.coerce.number().int().min(1).max(1_000).default(1_000),
});

export const eventSchema = z
  .object({
    seq: z.int(),
    type: z.string(),
    at: time,
    agent: z.string().nullable(),
    data: z.record(z.string(), z.unknown()),
  })
  .meta({ id: 'Event' });

export type EventView = z.infer<typeof eventSchema>;
