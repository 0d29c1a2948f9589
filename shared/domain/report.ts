/** What workers, timers and the sweeper tell the orchestrator. */
import { z } from 'zod';
import { cacheUseSchema } from './cache-use.js';
import { chatCommandSchema } from './chat-actions.js';
import { denialSchema } from './denial.js';
import { escalationPrioritySchema } from './escalation.js';
import { packageSchema, reviewSchema, validationSchema } from './evidence.js';
import { handoffSchema } from './handoff.js';
import { subtaskSpecSchema } from './plan.js';
import { agentChoiceSchema, requestSchema } from './requests.js';
import { sandboxUseSchema } from './sandbox-use.js';
import { storedTextSchema } from './stored-text.js';
import { limitSchema, projectCapSchema, spendSchema, usageSchema } from './usage.js';

const completedSchema = z.object({
  kind: z.literal('completed'),
  output: storedTextSchema,
  workspace: z.string().nullable(),
  wrote_files: z.boolean(),
  handoff: handoffSchema.optional(),
  cache: cacheUseSchema.optional(),
  plan: z.array(subtaskSpecSchema).optional(),
  baseline: storedTextSchema.optional(),
  validation: validationSchema.optional(),
  review: reviewSchema.optional(),
  package: packageSchema.optional(),
  published: z.object({ url: z.string().nullable() }).optional(),
  /** The coordinator's answer to its escalation. Without one, it passes the escalation on. */
  answer: z.string().optional(),
  /** In a chat, where `answer` is its reply: what it would have done. */
  commands: z.array(chatCommandSchema).optional(),
});

export type Completed = z.infer<typeof completedSchema>;

const outcomeSchema = z.discriminatedUnion('kind', [
  completedSchema,
  /** Its condition is false. */
  z.object({ kind: z.literal('skipped'), reason: z.string() }),
  /** A group has these members to run before it can go on. */
  z.object({ kind: z.literal('expanded'), subtasks: z.array(subtaskSpecSchema) }),
  z.object({ kind: z.literal('failed'), error: z.string(), retryable: z.boolean() }),
  z.object({
    kind: z.literal('escalated'),
    reason: z.enum(['question', 'refusal', 'stalled', 'permission', 'unknown_outcome', 'runner', 'approval']),
    request_id: z.int(),
    question: z.string(),
    options: z.array(z.string()).optional(),
    priority: escalationPrioritySchema.optional(),
    /** What to assume, and after how long, if nobody answers. */
    fallback: z.object({ answer: z.string(), after_seconds: z.number() }).optional(),
  }),
  /** The execution goes on once the orchestrator has answered these. */
  z.object({ kind: z.literal('waiting'), request_id: z.int(), requests: z.array(requestSchema) }),
  /** The agent cannot do the subtask, and `to` is to have it. */
  z.object({
    kind: z.literal('declined'),
    reason: z.string(),
    to: agentChoiceSchema,
  }),
  /** The execution goes on in a later dispatch. */
  z.object({ kind: z.literal('deferred'), reason: z.string(), until_ms: z.number() }),
  /** The next call's reservation did not fit. `needed` is the least that would do. */
  z.object({
    kind: z.literal('starved'),
    scope: z.enum(['task', 'agent', 'project']),
    needed: spendSchema,
    budget_revision: z.int(),
    project: z.object({ cap: projectCapSchema, spent: spendSchema, renews_ms: z.number() }).optional(),
  }),
  /** The execution was revoked, and will make no more calls. */
  z.object({ kind: z.literal('stopped') }),
]);

/** How one dispatch ended. */
export type Outcome = z.infer<typeof outcomeSchema>;

// `usage`, `denials` and `sandbox` are the execution's totals so far, which makes a repeated or late report harmless.
const bill = {
  usage: usageSchema,
  model: z.string().nullable(),
  denials: z.array(denialSchema).optional(),
  sandbox: sandboxUseSchema.optional(),
};
const aboutDispatch = { subtask_id: z.string(), execution_id: z.string(), generation: z.int() };

export const reportSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('started'), ...aboutDispatch, model: z.string().nullable() }),
  z.object({ type: z.literal('progressed'), ...aboutDispatch, ...bill, activity: z.string() }),
  z.object({ type: z.literal('ended'), ...aboutDispatch, ...bill, outcome: outcomeSchema }),
  /** No worker has the dispatch any more. `crashed` is false when the whole deployment was down. */
  z.object({ type: z.literal('lost'), ...aboutDispatch, crashed: z.boolean() }),
  z.object({ type: z.literal('undeliverable'), ...aboutDispatch, error: z.string() }),
  /** One of the task's calls took the project near its cap. */
  z.object({ type: z.literal('project_warning'), spent: spendSchema, cap: limitSchema }),
  /** No other task on the repository stands in the way of these locks. */
  z.object({ type: z.literal('locks_granted'), numbers: z.array(z.int()) }),
  /** Time has passed. */
  z.object({ type: z.literal('woken') }),
]);

export type Report = z.infer<typeof reportSchema>;
