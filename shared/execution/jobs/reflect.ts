import { z } from 'zod';
import { runAgent } from '../../agents/loop.js';
import { MAX_NOTE_CHARACTERS } from '../../agents/tools/remember.js';
import { defuse } from '../../agents/tools/untrusted.js';
import { excerpt } from '../../domain/stored-text.js';
import { strictJsonSchema } from '../../models/strict-schema.js';
import { parseStructured } from '../../models/structured.js';
import type { Job } from './job.js';

const MAX_LESSONS = 3;

const replySchema = z.object({ lessons: z.array(z.object({ agent: z.string(), text: z.string() })) });

export type Reflection = z.infer<typeof replySchema>;

const FORMAT = { name: 'reflection', schema: strictJsonSchema(replySchema) };

/** Draws lessons from the record of another task, which is its instructions. Its output is a `Reflection`. */
export const reflect: Job = async (context) => {
  const { execution, phrase } = context;
  const { lessons } = await runAgent(context, {
    brief: () => [
      { title: phrase('title_record'), text: defuse(execution.dispatch.instructions) },
      { title: phrase('title_now'), text: phrase('reflect', { count: MAX_LESSONS }) },
    ],
    tools: [],
    format: FORMAT,
    read: (reply) => parseStructured(reply, replySchema),
  });
  const reflection: Reflection = {
    lessons: lessons
      .filter(({ text }) => text.trim() !== '')
      .slice(0, MAX_LESSONS)
      .map(({ agent, text }) => ({ agent, text: excerpt(text.trim(), MAX_NOTE_CHARACTERS) })),
  };
  return { output: JSON.stringify(reflection) };
};
