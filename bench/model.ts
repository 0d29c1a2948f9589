/** A loopback model in a process of its own. It waits as long as `[[delay:MS]]` in the last message says. */
import { randomBytes } from 'node:crypto';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

const REPLY_BYTES = 200;

interface Prompt {
  readonly messages: readonly { role: string; content: string | null }[];
}

/** `[[call:TOOL:ARGUMENTS]]` in the brief asks for one call of that tool, on the first turn. */
function toolCallsOf({ messages }: Prompt): object[] | undefined {
  const [, name, parameters] = /\[\[call:(\w+):(.*)\]\]/.exec(messages.at(-1)?.content ?? '') ?? [];
  const call = { index: 0, id: 'call', type: 'function', function: { name, arguments: parameters } };
  return name ? [call] : undefined;
}

async function replyTo({ messages }: Prompt): Promise<string> {
  const delayMs = Number(/\[\[delay:(\d+)\]\]/.exec(messages.at(-1)?.content ?? '')?.[1] ?? 0);
  if (delayMs > 0) await sleep(delayMs);
  const content = randomBytes(REPLY_BYTES / 2).toString('hex');
  const tool_calls = toolCallsOf({ messages });
  const finish_reason = tool_calls ? 'tool_calls' : 'stop';
  const chunks = [
    { choices: [{ index: 0, delta: { role: 'assistant', content, tool_calls }, finish_reason }] },
    { choices: [], usage: { prompt_tokens: 100, completion_tokens: 50 } },
  ];
  return `${chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join('')}data: [DONE]\n\n`;
}

const server = createServer({ keepAliveTimeout: 600_000 }, (request, response) => {
  void json(request)
    .then((body) => replyTo(body as Prompt))
    .then((reply) => response.writeHead(200, { 'content-type': 'text/event-stream' }).end(reply));
});
server.listen({ port: 0, host: '127.0.0.1', backlog: 2_048 }, () => {
  console.log(`http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`);
});
