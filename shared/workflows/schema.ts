/** A workflow as people write it. */
import { targetsSchema } from '../domain/target.js';
import { z } from 'zod';
import { LIMITS } from '../domain/limits.js';
import { boundedList, plannedSubtaskSchema } from '../domain/plan.js';
import { termsSchema } from '../domain/terms.js';

export const WORKFLOW_LIMITS = {
  steps: 2_000,
  inputs: 100,
  inputCharacters: 500_000,
  inputDepth: 20,
  expressionCharacters: 2_000,
  expressionMs: 1_000,
  /** The characters and items of all that one expression builds. */
  expressionSize: 4_000_000,
  items: 1_000,
  rounds: 100,
  /** How many workflows may lie one within another. */
  depth: 5,
  /** How many different workflows one task may use. */
  workflows: 50,
  /** Of all the subtasks that a workflow or one of its groups adds at once. */
  roundCharacters: 20_000_000,
} as const;

export const DEFAULT_MAX_ITEMS = 100;
const INPUT_TYPES = ['string', 'text', 'integer', 'number', 'boolean', 'list', 'any'] as const;

export const referenceSchema = z
  .string()
  .regex(
    /^[A-Za-z0-9][\w-]{0,63}(@\d{1,9})?$/,
    "give a workflow's name, or NAME@VERSION; a file must be pushed first",
  );

export function parseReference(reference: string): { name: string; version: number | undefined } {
  const [name = '', version] = reference.split('@');
  return { name, version: version === undefined ? undefined : Number(version) };
}

const isDeeperThan = (value: unknown, depth: number): boolean =>
  typeof value === 'object' &&
  value !== null &&
  (depth === 0 || Object.values(value).some((inner) => isDeeperThan(inner, depth - 1)));

export const inputValuesSchema = z
  .record(z.string().max(100), z.unknown())
  .refine((values) => !isDeeperThan(values, WORKFLOW_LIMITS.inputDepth), {
    error: `is nested more than ${WORKFLOW_LIMITS.inputDepth} deep; flatten it`,
    abort: true,
  })
  .refine(
    (values) => JSON.stringify(values).length <= WORKFLOW_LIMITS.inputCharacters,
    `has more than ${WORKFLOW_LIMITS.inputCharacters} characters; supply long texts as files`,
  );

const scalarSchema = z.union([z.string(), z.number(), z.boolean()], 'must be text, a number, true or false');
const expressionSchema = z.string().max(WORKFLOW_LIMITS.expressionCharacters);
const sentence = z.string().trim().max(1_000);

const inputSchema = z.strictObject({
  type: z
    .enum(INPUT_TYPES)
    .optional()
    .describe("`text` may have many lines. Default: the default's, or string."),
  description: sentence.optional(),
  required: z.boolean().optional().describe('Default: whether it has no default.'),
  default: z.unknown().optional(),
  choices: z.array(scalarSchema).min(1).max(200).optional(),
});

/** An input as a form needs it. */
export const inputSpecSchema = inputSchema
  .extend({ name: z.string(), type: z.enum(INPUT_TYPES), required: z.boolean() })
  .meta({ id: 'WorkflowInput' });

export type InputSpec = z.infer<typeof inputSpecSchema>;

/** What a step may have besides the fields of a plan's subtask. */
const FLOW_FIELDS = {
  when: z
    .union([expressionSchema, z.boolean()], 'must be a CEL condition, such as inputs.deep == true')
    .optional()
    .describe('CEL. If it is false the step is skipped, and its dependants run.'),
  for_each: z
    .union([expressionSchema, z.array(z.unknown())], 'must be a list, or CEL that gives one')
    .optional()
    .describe('A list, or CEL that gives a list or a text that holds one.'),
  max_items: z.int().min(1).max(WORKFLOW_LIMITS.items).optional().describe(`Default: ${DEFAULT_MAX_ITEMS}.`),
  repeat: z
    .strictObject({
      max: z.int().min(1).max(WORKFLOW_LIMITS.rounds),
      until: expressionSchema.optional().describe('CEL, judged after each round.'),
      on_exhausted: z.enum(['fail', 'continue']).optional().describe('Default: fail.'),
    })
    .optional(),
  approval: z
    .string()
    .trim()
    .min(1)
    .max(LIMITS.answerCharacters)
    .optional()
    .describe('What to ask a person.'),
  on_reject: z.enum(['fail', 'continue']).optional().describe('Default: fail.'),
  workflow: referenceSchema.optional(),
  inputs: inputValuesSchema.optional().describe('For the nested workflow.'),
};

const innerStepSchema = z.strictObject({
  ...plannedSubtaskSchema.shape,
  instructions: plannedSubtaskSchema.shape.instructions.optional(),
  ...FLOW_FIELDS,
});

const stepsOf = <Step extends z.ZodType>(step: Step) =>
  boundedList(step, WORKFLOW_LIMITS.steps, 'subtasks', 'use for_each, or nest other workflows');

const stepSchema = innerStepSchema.extend({
  subtasks: stepsOf(innerStepSchema).optional().describe('Steps that are skipped or repeated together.'),
  output: z.string().max(100).optional().describe("Whose output is the group's. Default: its last steps'."),
});

export const workflowSchema = z.strictObject({
  description: sentence.optional(),
  goal: z
    .string()
    .trim()
    .min(1)
    .max(LIMITS.goalCharacters)
    .optional()
    .describe('For a task that gives none.'),
  inputs: z
    .record(z.string(), inputSchema)
    .optional()
    .describe('If this is left out, any input is accepted, and those that are used are required.'),
  parameters: z
    .strictObject({ change: termsSchema.shape.change.unwrap().optional(), package: z.boolean().optional() })
    .optional()
    .describe("Defaults for the task's own."),
  publish: targetsSchema
    .optional()
    .describe('For a task that names no targets. In a nested workflow it is ignored.'),
  subtasks: stepsOf(stepSchema),
});

export type WrittenStep = z.infer<typeof stepSchema>;
export type WrittenWorkflow = z.infer<typeof workflowSchema>;

export interface Step extends WrittenStep {
  /** With every step whose output it uses among them, or before them. */
  readonly depends_on: string[];
  /** The earlier steps that its own texts and expressions name. */
  readonly reads: string[];
  readonly subtasks?: Step[] | undefined;
}

/** A workflow that has been checked. */
export interface Workflow extends Omit<WrittenWorkflow, 'inputs'> {
  /** As declared, or else as used. */
  readonly inputs: InputSpec[];
  readonly declares_inputs: boolean;
  readonly subtasks: Step[];
}

/** Whether it adds subtasks of its own. */
export function isGroup({ for_each, repeat, workflow, subtasks }: WrittenStep): boolean {
  return (for_each ?? repeat ?? workflow ?? subtasks) !== undefined;
}

/** Every step, the inner ones too, and where it is written. */
export function allSteps({
  subtasks,
}: Pick<WrittenWorkflow, 'subtasks'>): { step: WrittenStep; path: PropertyKey[] }[] {
  return subtasks.flatMap((step, index) => [
    { step, path: ['subtasks', index] },
    ...(step.subtasks ?? []).map((inner, at) => ({ step: inner, path: ['subtasks', index, 'subtasks', at] })),
  ]);
}
