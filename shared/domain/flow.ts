/** What a workflow adds to a subtask. Outputs are blobs, so a worker applies the rule and reports what it came to. */
import { z } from 'zod';
import { storedTextSchema } from './stored-text.js';

/** A place in the instructions where another subtask's output belongs. Nothing else in them is ever filled in. */
const quoteSchema = z.object({ start: z.int(), end: z.int(), subtask_id: z.string() });

export type Quote = z.infer<typeof quoteSchema>;

export const flowSchema = z.object({
  /** The earlier subtasks whose outputs its rule or its quotes need. */
  reads: z.array(z.string()),
  quotes: z.array(quoteSchema),
  /** For a condition or a control step: the task's workflows, the values in scope, and the step's id there. */
  rule: z.object({ program: storedTextSchema, frame: storedTextSchema, step: z.string() }).nullable(),
  /** For a group: the inner step whose output is the group's, if that is not its last steps'. */
  output: z.string().optional(),
  /** An approval hands on what it was given. */
  is_approval: z.literal(true).optional(),
});

/** Says which fan-out, loop or nested workflow added a subtask. Only a loop has more than one round. */
export const memberSchema = z.object({ group: z.string(), round: z.int(), step: z.string() });

const resultSchema = z.object({ subtask_id: z.string(), skipped: z.boolean(), output: storedTextSchema });

export const flowBriefSchema = flowSchema.extend({
  /** Of those in `reads`. One that a plan edit took out of its way is missing. */
  results: z.array(resultSchema),
  rounds: z.int(),
  /** Of the latest round. */
  members: z.array(resultSchema.extend({ step: z.string(), is_output: z.boolean() })),
  /** It failed, and a person has sent it back since its latest round. */
  is_retried: z.boolean(),
});

export type FlowBrief = z.infer<typeof flowBriefSchema>;

export type InputValues = Readonly<Record<string, unknown>>;

/** What a task was started from. */
export interface WorkflowRun {
  readonly name: string;
  readonly version: number;
  /** With the defaults filled in. */
  readonly inputs: InputValues;
}

/** Only a plain yes approves a step, a plan or a package. */
export function approves(answer: string): boolean {
  return /^(approved?|yes|ok(ay)?|lgtm)[.!]?$/i.test(answer.trim());
}
