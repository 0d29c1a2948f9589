/** The mock model's process: chat completions on loopback, streamed if asked. `mock.ts` starts it. */
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Call, MockRequest } from './mock.ts';
import { answerTo, readPrompt } from './protocol.ts';

interface ChatRequest {
  readonly stream?: boolean;
  readonly messages: readonly { readonly content: string }[];
}

const USAGE = { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 };

/** Kept here until they are asked for, so that no other process wakes during a run. */
let calls: Call[] = [];
let awaitedAnswers: number | undefined;

function reportIfDue(): void {
  if (awaitedAnswers === undefined) return;
  if (calls.filter(({ answeredAt }) => answeredAt).length < awaitedAnswers) return;
  awaitedAnswers = undefined;
  process.send?.(calls);
}

function reply(response: ServerResponse, content: string, isStreamed: boolean): void {
  const head = { id: 'chatcmpl-mock', created: 0, model: 'mock' };
  const message = { role: 'assistant', content };
  const choice = { index: 0, finish_reason: 'stop' };
  response.setHeader('content-type', isStreamed ? 'text/event-stream' : 'application/json');
  if (!isStreamed) {
    const choices = [{ ...choice, message }];
    response.end(JSON.stringify({ ...head, object: 'chat.completion', choices, usage: USAGE }));
    return;
  }
  const events = [{ choices: [{ ...choice, delta: message }] }, { choices: [], usage: USAGE }].map((chunk) =>
    JSON.stringify({ ...head, object: 'chat.completion.chunk', ...chunk }),
  );
  response.end([...events, '[DONE]'].map((data) => `data: ${data}\n\n`).join(''));
}

async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
  const { messages, stream = false } = (await json(request)) as ChatRequest;
  const prompt = readPrompt(messages.at(-1)?.content ?? '');
  if (!prompt) throw new Error('The last message names no step.');
  const call: Call = { step: prompt.step.id, arrivedAt: Date.now() };
  calls.push(call);
  if (prompt.step.delayMs > 0) await sleep(prompt.step.delayMs);
  reply(response, answerTo(prompt.step, prompt.inputs), stream);
  call.answeredAt = Date.now();
  reportIfDue();
}

const server = createServer({ keepAliveTimeout: 120_000 }, (request, response) => {
  if (request.url !== '/v1/chat/completions') response.writeHead(404).end();
  else answer(request, response).catch((error: unknown) => response.writeHead(400).end(String(error)));
});

process.on('disconnect', () => process.exit());
process.on('message', ({ answers, forget }: MockRequest) => {
  if (forget) calls = [];
  awaitedAnswers = answers;
  reportIfDue();
});
server.listen({ host: '127.0.0.1', port: 0, backlog: 2_048 }, () => {
  process.send?.((server.address() as AddressInfo).port);
});
