/** A loopback model in the benchmark's own process, so that the benchmark can see each call. */
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';

export interface ScriptedModel {
  readonly url: string;
  readonly stop: () => void;
}

/** `answer` is given the last message of each prompt. */
export async function startScriptedModel(
  answer: (brief: string) => Promise<string> | string,
): Promise<ScriptedModel> {
  async function replyTo(prompt: unknown): Promise<string> {
    const content = await answer(
      (prompt as { messages: { content: string }[] }).messages.at(-1)?.content ?? '',
    );
    const chunks = [
      { choices: [{ index: 0, delta: { role: 'assistant', content }, finish_reason: 'stop' }] },
      { choices: [], usage: { prompt_tokens: 100, completion_tokens: 50 } },
    ];
    return `${chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join('')}data: [DONE]\n\n`;
  }

  const server = createServer({ keepAliveTimeout: 600_000 }, (request, response) => {
    void json(request)
      .then(replyTo)
      .then((reply) => response.writeHead(200, { 'content-type': 'text/event-stream' }).end(reply));
  });
  await once(server.listen({ port: 0, host: '127.0.0.1', backlog: 4_096 }), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    stop: () => server.close().closeAllConnections(),
  };
}
