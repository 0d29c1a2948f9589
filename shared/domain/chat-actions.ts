/**
 * What the coordinator may do for a person. It reads text that agents wrote, and may have been talked into anything, so
 * these rules decide from the command and the person's own words alone.
 */
import { z } from 'zod';
import { isForPersonOnly } from './escalation.js';
import { LIMITS } from './limits.js';
import { prioritySchema } from './plan.js';
import type { Task } from './task.js';

const id = z.string().regex(/^[\w-]{1,100}$/, 'give its id');
const text = z.string().max(LIMITS.answerCharacters).regex(/\S/, 'is empty');

/** Each is one of the commands that the API's routes give. */
export const chatCommandSchema = z.discriminatedUnion('type', [
  z.object({ type: z.enum(['pause', 'resume', 'cancel']) }),
  z.object({ type: z.literal('prioritize'), priority: prioritySchema }),
  z.object({ type: z.literal('prioritize_subtask'), subtask_id: id, priority: prioritySchema }),
  z.object({ type: z.literal('retry_subtask'), subtask_id: id, hint: text.optional() }),
  z.object({ type: z.literal('cancel_subtask'), subtask_id: id }),
  z.object({ type: z.enum(['resolve', 'override']), escalation_id: id, answer: text }),
  z.object({ type: z.literal('dismiss'), escalation_id: id }),
  z.object({
    type: z.literal('change_budget'),
    cap: z.union([
      z.object({ max_tokens: z.int().positive().max(LIMITS.tokens) }),
      z.object({ max_usd: z.number().positive().max(LIMITS.usd) }),
    ]),
  }),
]);

export type ChatCommand = z.infer<typeof chatCommandSchema>;

/** A `proposed` action waits for a person to confirm it, and has `lapsed` once the conversation goes on. */
export const ACTION_STATUSES = ['pending', 'proposed', 'done', 'refused', 'lapsed'] as const;

export interface ChatAction {
  readonly command: ChatCommand;
  readonly status: (typeof ACTION_STATUSES)[number];
  readonly refusal: string | null;
}

const CANCEL = /\b(cancel|abort)\b/i;
const PRIORITIZE = /\b(de)?prioriti[sz]e\b|\bpriority\b/i;

/** The words by which a person asks for a command. One that is not listed always needs confirming. */
const ASKED_BY: Partial<Record<ChatCommand['type'], RegExp>> = {
  pause: /\b(pause|hold|stop)\b/i,
  resume: /\b(resume|unpause|continue|go on)\b/i,
  cancel: CANCEL,
  cancel_subtask: CANCEL,
  prioritize: PRIORITIZE,
  prioritize_subtask: PRIORITIZE,
  retry_subtask: /\b(retry|rerun|redo|again)\b/i,
  resolve: /\b(answer|reply|tell (it|them|the agent))\b/i,
};

/** Any other kind asks for a person's consent or money. */
const PLAIN_KINDS: readonly string[] = ['question', 'stalled'];

export const wordsOf = (message: string): string[] => message.split(/[^\w-]+/);

function isAskedFor({ type }: ChatCommand, message: string, { graph }: Task): boolean {
  // A model that leaves out an id must not turn the end of one subtask into the end of all, which nothing undoes.
  const isAboutSubtask = (word: string): boolean => /^subtasks?$/i.test(word) || graph.positions.has(word);
  if (type === 'cancel' && wordsOf(message).some(isAboutSubtask)) return false;
  return ASKED_BY[type]?.test(message) ?? false;
}

export function classify(command: ChatCommand, message: string, task: Task): ChatAction {
  const escalation =
    'escalation_id' in command && task.escalations.find(({ id }) => id === command.escalation_id);
  if (escalation && isForPersonOnly(escalation.kind))
    return {
      command,
      status: 'refused',
      refusal: 'A person must answer this escalation directly, not through the chat.',
    };
  if (escalation === undefined)
    return { command, status: 'refused', refusal: 'The task has no such escalation.' };
  const isAsked =
    isAskedFor(command, message, task) && (!escalation || PLAIN_KINDS.includes(escalation.kind));
  return { command, status: isAsked ? 'pending' : 'proposed', refusal: null };
}

/** In Muster's words, not the model's, since a person confirms what this says. */
export function describeCommand(command: ChatCommand): string {
  switch (command.type) {
    case 'pause':
      return 'Pause the task';
    case 'resume':
      return 'Resume the task';
    case 'cancel':
      return 'Cancel the whole task';
    case 'prioritize':
      return `Give the task the priority ${command.priority}`;
    case 'prioritize_subtask':
      return `Give "${command.subtask_id}" the priority ${command.priority}`;
    case 'retry_subtask':
      return `Retry "${command.subtask_id}"${command.hint ? `, with the hint ${JSON.stringify(command.hint)}` : ''}`;
    case 'cancel_subtask':
      return `Cancel "${command.subtask_id}"`;
    case 'resolve':
      return `Answer ${command.escalation_id} with ${JSON.stringify(command.answer)}`;
    case 'override':
      return `Override the gate, and release files that did not pass it, for the reason ${JSON.stringify(command.answer)}`;
    case 'dismiss':
      return `Dismiss ${command.escalation_id} with no answer`;
    case 'change_budget':
      return `Set the budget to ${'max_usd' in command.cap ? `$${command.cap.max_usd}` : `${command.cap.max_tokens} tokens`}`;
  }
}
