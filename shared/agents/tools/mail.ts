import { z } from 'zod';
import { escalationPrioritySchema } from '../../domain/escalation.js';
import { LIMITS } from '../../domain/limits.js';
import { TOPIC_MARK, topicsSchema } from '../../domain/mail.js';
import { readAnswer } from '../team/answer-schema.js';
import { builtInTool, ToolError } from './tool.js';

const DEFAULT_WAIT_SECONDS = 300;

export const mailTools = [
  builtInTool({
    name: 'send_message',
    parameters: z.object({
      to: z.string().max(100),
      body: z.string().min(1).max(LIMITS.messageCharacters),
      priority: escalationPrioritySchema.optional(),
      reply_to: z.int().min(0).max(LIMITS.messages).optional(),
    }),
    async run({ to, body, priority = 'normal', reply_to }, { inbox, phrase }) {
      // A message to one who waits for an answer is that answer, whether or not the model says so.
      const question =
        inbox.questions.find(({ number, from }) => (reply_to ? number === reply_to : from === to)) ??
        (reply_to ? await inbox.unreadQuestion(reply_to) : undefined);
      const answer = await readAnswer(body, question?.asks?.schema ?? null);
      if (!answer.ok) throw new ToolError(`The reply must fit the asker's schema. ${answer.problem}`);
      const message = {
        to: question?.from ?? to,
        body: answer.value,
        priority,
        reply_to: question?.number ?? (reply_to === 0 ? null : reply_to) ?? null,
      };
      return { text: phrase('request_made'), request: { type: 'send', message } };
    },
  }),

  builtInTool({
    name: 'wait_for_mail',
    parameters: z.object({
      topics: z.array(z.string()).optional(),
      timeout_seconds: z.number().min(0).max(LIMITS.waitSeconds).optional(),
    }),
    run({ topics = [], timeout_seconds = DEFAULT_WAIT_SECONDS }, { inbox, phrase }) {
      const { data, error } = topicsSchema.safeParse(topics.map((topic) => topic.replace(TOPIC_MARK, '')));
      if (error) throw new ToolError(`topics: ${error.issues[0]?.message ?? ''}`);
      return {
        text: phrase('request_made'),
        request: { type: 'await_mail', ...inbox.awaiting(data), timeout_seconds },
      };
    },
  }),
];
