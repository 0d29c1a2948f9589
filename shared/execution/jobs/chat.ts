/** The coordinator's turn in a chat. It only says what it would do: the orchestrator decides, and acts. */
import { z } from 'zod';
import type { Section } from '../../agents/brief.js';
import type { AgentContext } from '../../agents/context.js';
import { runAgent } from '../../agents/loop.js';
import { chatCommandSchema, type ChatCommand } from '../../domain/chat-actions.js';
import type { ChatBrief } from '../../domain/chat-brief.js';
import { CHAT_LIMITS } from '../../domain/chat.js';
import { excerpt } from '../../domain/stored-text.js';
import { describeProblems, problemsOf } from '../../errors.js';
import { withoutReasoning } from '../../models/reasoning.js';
import { strictJsonSchema } from '../../models/strict-schema.js';
import { parseStructured, type Parsed } from '../../models/structured.js';
import type { JobResult } from './job.js';

const MAX_OUTPUT_CHARACTERS = 1_500;

/** One flat shape for every action, which small models fill in more surely than a union. */
const wishSchema = z.object({
  action: z.enum([
    'pause',
    'resume',
    'cancel',
    'retry',
    'prioritize',
    'answer',
    'dismiss',
    'override',
    'set_max_tokens',
    'set_max_usd',
  ]),
  id: z.string().optional(),
  value: z.union([z.string(), z.number()]).optional(),
});

const replySchema = z.object({
  reply: z.string(),
  actions: z.array(wishSchema).max(CHAT_LIMITS.actions).optional(),
});

export const CHAT_FORMAT = strictJsonSchema(replySchema);

function commandOf({ action, id, value = '' }: z.infer<typeof wishSchema>, taskId: string): object {
  const subtask_id = id === '' || id === taskId ? undefined : id;
  const [text, amount] = [String(value), value === '' ? undefined : Number(value)];
  switch (action) {
    case 'cancel':
    case 'prioritize':
      return { type: subtask_id ? `${action}_subtask` : action, subtask_id, priority: amount };
    case 'retry':
      return { type: 'retry_subtask', subtask_id, hint: text || undefined };
    case 'answer':
    case 'dismiss':
    case 'override':
      return { type: action === 'answer' ? 'resolve' : action, escalation_id: id, answer: text };
    case 'set_max_tokens':
    case 'set_max_usd':
      return { type: 'change_budget', cap: { [action.slice('set_'.length)]: amount } };
    default:
      return { type: action };
  }
}

function read(raw: string, taskId: string): Parsed<{ answer: string; commands: ChatCommand[] }> {
  const parsed = parseStructured(raw, replySchema);
  if (!parsed.ok) {
    // A reply in plain words does nothing, so nothing is risked by taking it.
    const answer = withoutReasoning(raw).trim();
    return answer === '' || /"(reply|actions?)"/.test(answer)
      ? parsed
      : { ok: true, value: { answer, commands: [] } };
  }
  const { reply, actions = [] } = parsed.value;
  const { data, error } = z
    .array(chatCommandSchema)
    .safeParse(actions.map((wish) => commandOf(wish, taskId)));
  if (error)
    return {
      ok: false,
      problem: `An action lacks a fit id or value. ${describeProblems(problemsOf(error))}`,
    };
  return { ok: true, value: { answer: reply, commands: data } };
}

async function sectionsOf(
  { execution, phrase }: AgentContext,
  { outputs, ...parts }: ChatBrief,
): Promise<Section[]> {
  const results = outputs.map(async ({ subtask_id, output }) =>
    JSON.stringify({
      subtask_id,
      output: excerpt(await execution.contents.getText(output), MAX_OUTPUT_CHARACTERS),
    }),
  );
  const texts = {
    rules: phrase('chat_rules'),
    ...parts,
    outputs: (await Promise.all(results)).join('\n'),
    message: execution.dispatch.instructions,
  };
  const order = [
    'rules',
    'task',
    'subtasks',
    'outputs',
    'escalations',
    'mail',
    'history',
    'message',
  ] as const;
  return order.map((name) => ({ title: phrase(`title_chat_${name}`), text: texts[name] }));
}

export async function chat(context: AgentContext, brief: ChatBrief): Promise<JobResult> {
  const reply = await runAgent(context, {
    brief: () => sectionsOf(context, brief),
    tools: [],
    format: { name: 'chat', schema: CHAT_FORMAT },
    read: (text) => read(text, context.execution.task.task_id),
  });
  return { output: '', ...reply };
}
