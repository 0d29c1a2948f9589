import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { ModelError, type ModelReply, type ModelRequest, type Models } from '../../shared/ports/models.js';

const toolCallSchema = z.strictObject({ name: z.string(), arguments: z.record(z.string(), z.unknown()) });

const replySchema = z.strictObject({
  text: z.string().default(''),
  tool_calls: z.array(toolCallSchema).default([]),
});

/** Each subtask's replies, in the order of its turns. */
export const repliesSchema = z.record(z.string(), z.array(replySchema));

const CHARACTERS_PER_TOKEN = 4;

const tokensIn = (value: unknown): number => Math.ceil(JSON.stringify(value).length / CHARACTERS_PER_TOKEN);

/** A model named `replay` that gives written replies, each after `delayMs`, and never makes one up. */
export function createReplay(replies: z.output<typeof repliesSchema>, delayMs: number): Models {
  function replyTo({ messages, attribution: { subtask } }: ModelRequest): ModelReply {
    const turn = messages.filter(({ role }) => role === 'assistant').length;
    const reply = replies[subtask]?.[turn];
    if (!reply) {
      const message = `The replay has no reply for turn ${turn + 1} of "${subtask}": the run has left its script.`;
      throw new ModelError(message, { fault: 'permanent', rejected: true });
    }
    const tool_calls = reply.tool_calls.map(({ name, arguments: values }, index) => ({
      id: `call_${turn}_${index}`,
      name,
      arguments: JSON.stringify(values),
    }));
    return {
      message: { role: 'assistant', content: reply.text, tool_calls },
      finish: 'complete',
      tokens: { input_tokens: tokensIn(messages), output_tokens: tokensIn(reply) },
      estimated: true,
    };
  }

  return {
    resolve: () => 'replay',
    costUsd: () => Promise.resolve(0),
    async complete(request, signal) {
      await sleep(delayMs, undefined, { signal }).catch((cause: unknown) => {
        throw new ModelError('The call was stopped.', { fault: 'transient', rejected: true, cause });
      });
      return replyTo(request);
    },
  };
}
