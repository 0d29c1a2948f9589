import { z } from 'zod';
import { trainingExampleSchema } from '../../export/example.js';
import { pageQuerySchema } from './common.js';

export const trainingQuerySchema = pageQuerySchema.extend({
  task_id: z.string().min(1).max(100).optional().describe("Only this task's."),
  agent: z.string().min(1).max(100).optional().describe("Only this agent's."),
  since: z.iso.datetime({ offset: true }).optional().describe('Only of tasks created at or after this time.'),
  released: z.enum(['true', 'false']).optional().describe('Only work that was released, or only the rest.'),
});

export const trainingPageSchema = z.object({
  items: z.array(trainingExampleSchema),
  skipped: z.int().describe('Conversations left out of this page: too large, or not to be had exactly.'),
  next_cursor: z.string().nullable(),
});

export type TrainingPage = z.infer<typeof trainingPageSchema>;
export type TrainingFilter = z.output<typeof trainingQuerySchema>;
export type TrainingQuery = Partial<Omit<TrainingFilter, 'released'>> & { readonly released?: boolean };
