/** What was settled about a subtask before it entered the ledger, so that no rule has to look at history. */
import { z } from 'zod';

export const skillSchema = z.string().max(100).regex(/\S/, 'name a skill');

/** Skills are compared in this form. */
export const skillKey = (skill: string): string => skill.trim().toLowerCase();

export const routingSchema = z
  .object({
    skill: z.string(),
    by: z.enum(['named', 'only', 'pin', 'declared', 'record', 'exploration']),
    reason: z.string(),
  })
  .meta({ id: 'Routing' });

/** Why a subtask that named a skill has its agent. */
export type Routing = z.infer<typeof routingSchema>;

export const predictionSchema = z.object({
  seconds: z.number(),
  /** On one subtask of a plan: how long the gate should take after all of them. */
  gate_seconds: z.number().optional(),
});

export type Prediction = z.infer<typeof predictionSchema>;

export interface Staffing {
  readonly routing?: Routing | undefined;
  readonly predicted?: Prediction | undefined;
}

export function staffingOf({ routing, predicted }: Staffing): Staffing {
  return { ...(routing && { routing }), ...(predicted && { predicted }) };
}
