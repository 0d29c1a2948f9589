/** What a deployment and its runners say to each other. */
import { z } from 'zod';
import { checkResultSchema, checkSchema, labelSchema, testOutcomesSchema } from '../domain/checks.js';
import { environmentSchema } from '../domain/environment.js';
import { LIMITS } from '../domain/limits.js';
import { boundedList } from '../domain/plan.js';

export const RUNNER_LIMITS = {
  runners: 200,
  profiles: 20,
  slots: 32,
  changedFiles: 2_000,
  changedBytes: 20 * 2 ** 20,
  /** The changes in base64, with the answer and the tool events. */
  resultBytes: 32 * 2 ** 20,
  answerCharacters: 1_000_000,
  toolEvents: 500,
  lineCharacters: 200,
  errorCharacters: 1_500,
  downloadsAtOnce: 200,
} as const;

/**
 * `streaming`: it prints events as it works. `tool_events`: they name each tool that it calls. `cost`: it says what
 * it spent in dollars. `cap`: it can be stopped at a limit of spend. `cancel`: it can be stopped at any time.
 */
export const CAPABILITIES = ['streaming', 'tool_events', 'cost', 'cap', 'cancel'] as const;

export type Capability = (typeof CAPABILITIES)[number];

export const nameSchema = labelSchema;

/** It becomes an argument of a program, so it must not look like a flag. */
export const modelNameSchema = z
  .string()
  .regex(/^\w[\w.:/@[\]-]{0,199}$/, 'give the name of a model, such as sonnet');

const hash = z.string().regex(/^[0-9a-f]{64}$/, 'give a SHA-256 in lower-case hex');
const line = z.string().max(RUNNER_LIMITS.lineCharacters);
const token = z.string().max(100).describe('From the claim.');
const tokenCount = z.int().min(0).max(LIMITS.tokens);

const programSchema = z.strictObject({
  name: nameSchema.describe('Its profile on the runner.'),
  adapter: nameSchema.describe('Such as claude-code.'),
  version: line,
  capabilities: z.array(z.enum(CAPABILITIES)).max(CAPABILITIES.length),
});

export type Program = z.infer<typeof programSchema>;

export const pollRequestSchema = z.strictObject({
  name: nameSchema,
  programs: boundedList(programSchema, RUNNER_LIMITS.profiles, 'programs'),
  labels: boundedList(labelSchema, RUNNER_LIMITS.profiles, 'labels').describe('The `runs_on` that it takes.'),
  slots: z.int().min(0).max(RUNNER_LIMITS.slots).describe('How many runs it does at once. 0 signs it off.'),
  runs: boundedList(z.string().max(100), RUNNER_LIMITS.slots, 'runs').describe('Those that it has in hand.'),
});

export type PollRequest = z.infer<typeof pollRequestSchema>;

export const claimSchema = z
  .object({
    run_id: z.string(),
    token: z.string(),
    task_id: z.string(),
    subtask_id: z.string(),
    profile: z.string().describe('The program or the label to do it with.'),
    order: z.string().describe('The blob that says what to do.'),
  })
  .meta({ id: 'Claim' });

export type Claim = z.infer<typeof claimSchema>;

export const heartbeatRequestSchema = z.strictObject({ token, activity: line.optional() });

export const transfersRequestSchema = z.strictObject({
  token,
  downloads: boundedList(hash, RUNNER_LIMITS.downloadsAtOnce, 'downloads').optional(),
  upload: z.strictObject({ sha256: hash, bytes: z.int().min(1).max(RUNNER_LIMITS.resultBytes) }).optional(),
});

export const transfersSchema = z.object({
  downloads: z.array(z.string()).describe('Signed URLs, in the order asked for.'),
  upload: z.object({ url: z.string(), headers: z.record(z.string(), z.string()) }).nullable(),
});

const runErrorSchema = z.strictObject({
  code: z.enum([
    'not_started',
    'timed_out',
    'hung',
    'crashed',
    'bad_output',
    'program_failed',
    'over_budget',
    'too_large',
    'cancelled',
    'interrupted',
    'lost',
  ]),
  message: z.string().max(RUNNER_LIMITS.errorCharacters),
});

export type RunError = z.infer<typeof runErrorSchema>;

const spentSchema = z.strictObject({
  input_tokens: tokenCount.describe('Cached ones too.'),
  output_tokens: tokenCount,
  cost_usd: z.number().min(0).max(LIMITS.usd).nullable(),
  model: line.nullable(),
  complete: z.boolean().describe('False if the program may have spent more than this.'),
});

export type Spent = z.infer<typeof spentSchema>;

export const finishRequestSchema = z.strictObject({
  token,
  outcome: z.union([z.strictObject({ result: hash }), z.strictObject({ error: runErrorSchema })], {
    error: 'give the hash of the uploaded result, or an error with a code and a message',
  }),
  spent: spentSchema,
  isolation: line.describe('What confined the program or the check.'),
});

export type HeartbeatRequest = z.infer<typeof heartbeatRequestSchema>;
export type TransfersRequest = z.infer<typeof transfersRequestSchema>;
export type Transfers = z.infer<typeof transfersSchema>;
export type FinishRequest = z.infer<typeof finishRequestSchema>;

export const runnerSchema = z
  .object({
    ...pollRequestSchema.pick({ name: true, slots: true }).shape,
    programs: z.array(programSchema),
    labels: z.array(z.string()),
    key_id: z.string(),
    online: z.boolean(),
    seen_at: z.iso.datetime(),
    runs: z.array(
      z.object({
        ...claimSchema.pick({ run_id: true, task_id: true, subtask_id: true, profile: true }).shape,
        activity: z.string().nullable().describe('The latest tool event.'),
      }),
    ),
  })
  .meta({ id: 'Runner' });

export type RunnerView = z.infer<typeof runnerSchema>;

const version = z.literal(1, { error: 'the runner and the deployment differ in version; upgrade the older' });

const orderFileSchema = z.object({
  path: z.string(),
  sha256: hash,
  bytes: z.int(),
  executable: z.boolean(),
  /** The blob that holds it, and where. */
  blob: hash,
  offset: z.int(),
});

const programOrderSchema = z.object({
  v: version,
  kind: z.literal('program'),
  files: z.array(orderFileSchema),
  prompt: z.string(),
  access: z.enum(['read', 'write']),
  /** False forbids commands. True leaves it to the runner's profile. */
  commands: z.boolean(),
  model: modelNameSchema.nullable(),
  max_tokens: z.int(),
  max_usd: z.number(),
  timeout_seconds: z.number(),
});

const checkOrderSchema = z.object({
  v: version,
  kind: z.literal('check'),
  files: z.array(orderFileSchema),
  check: checkSchema,
  supplied: z.array(z.string()).readonly().optional(),
  waived: z.array(z.string()).readonly().optional(),
  environment: environmentSchema.optional(),
});

export const orderSchema = z.discriminatedUnion('kind', [programOrderSchema, checkOrderSchema]);

export type OrderFile = z.infer<typeof orderFileSchema>;
export type ProgramOrder = z.infer<typeof programOrderSchema>;
export type CheckOrder = z.infer<typeof checkOrderSchema>;
export type Order = ProgramOrder | CheckOrder;

export const programResultSchema = z.object({
  v: version,
  answer: z.string().max(RUNNER_LIMITS.answerCharacters),
  tools: boundedList(z.object({ name: line, detail: line }), RUNNER_LIMITS.toolEvents, 'tool events'),
  changes: boundedList(
    // Null content deletes the file.
    z.object({ path: z.string(), base64: z.string().nullable(), executable: z.boolean() }),
    RUNNER_LIMITS.changedFiles,
    'changes',
  ),
});

export const checkReportSchema = z.object({
  v: version,
  result: checkResultSchema,
  outcomes: testOutcomesSchema,
  is_broken: z.boolean(),
});

export type ProgramResult = z.infer<typeof programResultSchema>;
export type CheckReport = z.infer<typeof checkReportSchema>;
export type ToolEvent = ProgramResult['tools'][number];
