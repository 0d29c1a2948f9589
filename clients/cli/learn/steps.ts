/** What a run writes down. Whatever costs money or decides anything is a step, and is done once. */
import { z } from 'zod';
import { experienceDiffSchema } from '../../../shared/api/schemas/experience.js';
import { resultSchema } from '../../../shared/learning/experience/trial.js';
import type { Journal, JournalFormat } from '../eval/journal.js';

const version = z.int().nullable();
const spent = { task_id: z.string(), tokens: z.int(), cost_usd: z.number() };

const stepSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('start'),
    name: z.string(),
    run_id: z.string(),
    base: version,
    training: z.array(z.string()),
    held_out: z.array(z.string()),
    /** As they were then: a task that is asked for again must be asked for in the same words. */
    phrases: z.object({ attempt: z.string(), comparison: z.string(), question: z.string() }),
  }),
  z.object({
    type: z.literal('rollout'),
    name: z.string(),
    ...spent,
    passed: z.boolean(),
    detail: z.string(),
  }),
  z.object({
    type: z.literal('reply'),
    name: z.string(),
    ...spent,
    text: z.string(),
    flaw: z.string().nullable(),
  }),
  /** A task that met a fault. That says nothing of the library, so another takes its place. */
  z.object({ type: z.literal('fault'), name: z.string(), ...spent }),
  z.object({
    type: z.literal('group'),
    name: z.string(),
    problem: z.string(),
    passed: z.int(),
    outcome: z.enum(['taught', 'alike', 'identical', 'outside_text', 'unusable', 'no_change']),
    detail: z.string(),
    /** What it taught may paraphrase the output of a command or a check. */
    needs_review: z.boolean(),
    /** The candidate after this group. */
    version,
  }),
  z.object({
    type: z.literal('candidate'),
    name: z.string(),
    version,
    changes: experienceDiffSchema.shape.items,
  }),
  z.object({ type: z.literal('result'), name: z.string(), result: resultSchema }),
  z.object({ type: z.literal('adopted'), name: z.string() }),
]);

export type Step = z.infer<typeof stepSchema>;
export type StepOf<Type extends Step['type']> = Extract<Step, { type: Type }>;
export type Facts<Type extends Step['type']> = Omit<StepOf<Type>, 'type' | 'name'>;

export const STEPS: JournalFormat<Step> = {
  schema: stepSchema,
  noun: 'a step of a run',
  keyOf: ({ type, name }) => [type, name],
};

export class Steps {
  constructor(private readonly journal: Journal<Step>) {}

  find<Type extends Step['type']>(type: Type, name = ''): StepOf<Type> | undefined {
    return this.journal.find(type, name) as StepOf<Type> | undefined;
  }

  all<Type extends Step['type']>(...types: Type[]): StepOf<Type>[] {
    return this.journal.entries.filter((step): step is StepOf<Type> => types.includes(step.type as Type));
  }

  record<Type extends Step['type']>(type: Type, name: string, facts: Facts<Type>): StepOf<Type> {
    const step = { type, name, ...facts } as unknown as StepOf<Type>;
    this.journal.record(step);
    return step;
  }

  /** Does the work, unless an earlier run did. */
  async once<Type extends Step['type']>(
    type: Type,
    name: string,
    work: () => Promise<Facts<Type>>,
  ): Promise<StepOf<Type>> {
    return this.find(type, name) ?? this.record(type, name, await work());
  }
}
