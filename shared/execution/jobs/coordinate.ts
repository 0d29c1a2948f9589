import { z } from 'zod';
import { goalSection, planSection, projectSections } from '../../agents/brief.js';
import { runAgent } from '../../agents/loop.js';
import { LIMITS } from '../../domain/limits.js';
import { excerpt } from '../../domain/stored-text.js';
import { strictJsonSchema } from '../../models/strict-schema.js';
import { parseStructured } from '../../models/structured.js';
import { chat } from './chat.js';
import type { Job } from './job.js';
import { smallProjectSections } from './work-brief.js';

const MAX_REASON_CHARACTERS = 250;

const replySchema = z.object({
  decision: z.enum(['answer', 'pass']),
  text: z.string().max(LIMITS.answerCharacters).optional(),
});

export const COORDINATION_FORMAT = strictJsonSchema(replySchema);

/** The coordinator's one try at an agent's question, before a person is needed, or else its turn in a chat. */
export const coordinate: Job = async (context) => {
  const { execution, agent, phrase } = context;
  if (execution.dispatch.chat) return chat(context, execution.dispatch.chat);
  const { decision, text = '' } = await runAgent(context, {
    brief: async () => [
      { title: phrase('title_coordination'), text: phrase('coordination_rules') },
      goalSection(context),
      planSection(context),
      ...projectSections(context),
      ...(await smallProjectSections(context)),
      { title: phrase('title_question'), text: execution.dispatch.instructions },
    ],
    tools: agent.tools,
    format: { name: 'coordination', schema: COORDINATION_FORMAT },
    read: (reply) => parseStructured(reply, replySchema),
  });
  return decision === 'answer' && text.trim() !== ''
    ? { output: text, answer: text }
    : { output: excerpt(text, MAX_REASON_CHARACTERS) };
};
