import { z } from 'zod';

const MAX_POINTS = 10;
const MAX_POINT_CHARACTERS = 500;

const pointsSchema = z.array(z.string().max(MAX_POINT_CHARACTERS)).max(MAX_POINTS).optional();

/** What an agent chooses to tell those who come after it. */
export const remarksSchema = z.object({
  decisions: pointsSchema,
  open_questions: pointsSchema,
  next_steps: pointsSchema,
});

export const MAX_HANDOFF_FILES = 20;

/** What a finished subtask leaves beside its output. One with nothing to say is not stored. */
export const handoffSchema = remarksSchema.extend({
  /** The first of the paths that it changed. */
  files: z.array(z.string()),
  file_count: z.int(),
});

export type Handoff = z.infer<typeof handoffSchema>;
export type Remarks = z.infer<typeof remarksSchema>;
