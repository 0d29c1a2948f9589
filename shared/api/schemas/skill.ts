/** The registry of skills, as the API takes and gives it. */
import { z } from 'zod';
import { OUTCOMES } from '../../learning/history/run.js';
import { time } from './common.js';

const standingSchema = z.object({
  agent: z.string(),
  success: z.number().nullable().describe('The share of its work that stood. Recent work counts for more.'),
  trials: z.int().describe('Its work under this skill, and under none.'),
  stood: z.int().describe('Passed the gate as delivered.'),
  unchecked: z.int().describe('Delivered, and judged by nothing.'),
  failed: z.int(),
  seconds: z.number().nullable().describe('The mean for work that it delivered.'),
  cost_usd: z.number().nullable(),
});

export const skillViewSchema = z
  .object({
    name: z.string(),
    pinned: z.string().nullable().describe('The agent that a person chose.'),
    choice: z.string().describe('The agent that would get a subtask now, but for exploration.'),
    reason: z.string(),
    reset_at: time.nullable(),
    agents: z.array(standingSchema).describe('The best first.'),
  })
  .meta({ id: 'Skill' });

export const MAX_TEACHERS = 200;

export const skillDetailSchema = skillViewSchema
  .extend({
    taught_by: z
      .array(
        z.object({
          task_id: z.string(),
          subtask_id: z.string(),
          agent: z.string(),
          outcome: z.enum(OUTCOMES),
          why: z.string(),
          at: time,
        }),
      )
      .describe(`The latest ${MAX_TEACHERS} trials.`),
  })
  .meta({ id: 'SkillDetail' });

export const skillRequestSchema = z.strictObject({
  pinned: z
    .string()
    .max(100)
    .nullable()
    .describe('The agent that is to get all of its work, or null for the record to decide.'),
});

export const skillResetSchema = z.strictObject({
  agent: z.string().max(100).optional().describe('Default: every agent.'),
});

export type SkillView = z.infer<typeof skillViewSchema>;
export type SkillDetailView = z.infer<typeof skillDetailSchema>;
export type SkillRequest = z.input<typeof skillRequestSchema>;
export type SkillReset = z.input<typeof skillResetSchema>;
