/** What an agent may need of the orchestrator in the middle of its work, and what it is told. */
import { z } from 'zod';
import { handoffSchema } from './handoff.js';
import { draftSchema, interestSchema } from './mail.js';
import { ROLES } from './roles.js';
import { routingSchema } from './staffing.js';
import { storedTextSchema } from './stored-text.js';

/** `routing` is set if it was chosen for a skill. */
export const agentChoiceSchema = z.object({
  name: z.string(),
  role: z.enum(ROLES),
  routing: routingSchema.optional(),
});

export type AgentChoice = z.infer<typeof agentChoiceSchema>;

export const requestSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('delegate'),
    agent: agentChoiceSchema,
    instructions: z.string(),
    /** The files as the asker has them now. */
    workspace: z.string().nullable(),
  }),
  z.object({
    type: z.literal('ask'),
    to: z.string(),
    /** The agent that `to` names, in case no subtask has that id. */
    agent: agentChoiceSchema.nullable(),
    question: z.string(),
    schema: z.string().nullable(),
    timeout_seconds: z.number(),
    workspace: z.string().nullable(),
  }),
  z.object({ type: z.literal('send'), message: draftSchema }),
  z.object({
    type: z.literal('await_mail'),
    /** The number of the last message that the worker knows of. */
    after: z.int(),
    interest: interestSchema,
    timeout_seconds: z.number(),
  }),
  z.object({ type: z.literal('claim'), patterns: z.array(z.string()) }),
  /** Until a `wake` command. */
  z.object({
    type: z.literal('outside'),
    reason: z.string(),
    until_ms: z.number(),
    holds_budget: z.boolean(),
  }),
]);

export type AgentRequest = z.infer<typeof requestSchema>;

export const responseSchema = z.object({
  status: z.enum(['done', 'refused', 'timed_out']),
  /** The result, or why there is none. */
  text: storedTextSchema,
  /** The subtask that did the work or gave the answer. */
  from: z.string().optional(),
  /** What a child left. */
  workspace: z.string().nullable().optional(),
  handoff: handoffSchema.optional(),
  /** The number of the message that was sent, or that replied. */
  message: z.int().optional(),
});

export type AgentResponse = z.infer<typeof responseSchema>;

/** How one request stands. */
export type Errand =
  | { readonly state: 'answered'; readonly response: AgentResponse }
  | { readonly state: 'child'; readonly subtask_id: string; readonly until: string | null }
  | {
      readonly state: 'reply';
      readonly subtask_id: string;
      /** The number of the message that asks. */
      readonly question: number;
      readonly until: string;
    }
  | ({ readonly state: 'mail'; readonly until: string } & Pick<
      Extract<AgentRequest, { type: 'await_mail' }>,
      'after' | 'interest'
    >)
  | {
      readonly state: 'outside';
      readonly reason: string;
      readonly until: string;
      readonly holds_budget: boolean;
    };

/** The requests of one step of a journal. The execution goes on once all are answered. */
export interface Wait {
  readonly request_id: number;
  readonly errands: readonly Errand[];
}

export function answered(
  status: AgentResponse['status'],
  text: AgentResponse['text'] = '',
  more: Omit<AgentResponse, 'status' | 'text'> = {},
): Errand {
  return { state: 'answered', response: { status, text, ...more } };
}

/** Undefined while any request is open. */
export function responsesOf({ errands }: Wait): AgentResponse[] | undefined {
  const responses = errands.flatMap((errand) => (errand.state === 'answered' ? [errand.response] : []));
  return responses.length === errands.length ? responses : undefined;
}

export function deadlinesOf(wait: Wait | null): string[] {
  return (wait?.errands ?? []).flatMap((errand) => ('until' in errand ? (errand.until ?? []) : []));
}

export function childrenAwaited(wait: Wait | null): string[] {
  return (wait?.errands ?? []).flatMap((errand) => (errand.state === 'child' ? [errand.subtask_id] : []));
}

const WAITED_FOR = { child: 'Waiting for', reply: 'Waiting for a reply from' } as const;

/** For people: what the first open request waits for. */
export function describeWait({ errands }: Wait): string | null {
  const [first, ...others] = errands.filter((errand) => errand.state !== 'answered');
  if (!first) return null;
  if (first.state === 'outside') return first.reason;
  if (first.state === 'mail') return 'Waiting for mail.';
  return `${WAITED_FOR[first.state]} "${first.subtask_id}"${others.length > 0 ? ` and ${others.length} more` : ''}.`;
}
