import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readText } from 'node:stream/consumers';

export interface ModelServerRequest {
  readonly method: string;
  readonly path: string;
  /** The parsed JSON, or undefined for a request with no body. */
  readonly body: any;
  readonly headers: IncomingHttpHeaders;
  readonly task: string;
  readonly subtask: string;
  readonly agent: string;
  readonly execution: string;
  /** Aborts when the client hangs up before the reply is complete. */
  readonly signal: AbortSignal;
}

export interface ScriptedMessage {
  readonly text?: string;
  /** `extra` holds provider fields, such as a thought signature. */
  readonly toolCalls?: readonly { name: string; arguments: object | string; extra?: object }[];
  /** Default: `tool_calls` if there are any, else `stop`. */
  readonly finish?: string;
  readonly refusal?: string;
  /** Default: 10 in and 5 out. Null sends no usage. */
  readonly usage?: {
    readonly input: number;
    readonly output: number;
    readonly cached?: number;
    readonly written?: number;
  } | null;
}

export interface RawReply {
  readonly status: number;
  readonly headers?: Record<string, string>;
  readonly json?: unknown;
  /** Written piece by piece in place of `json`. If the iterator throws, the connection is cut. */
  readonly chunks?: Iterable<string | Uint8Array> | AsyncIterable<string | Uint8Array>;
}

export type ScriptedReply = string | ScriptedMessage | RawReply;
export type ModelScript = (request: ModelServerRequest) => ScriptedReply | Promise<ScriptedReply>;

export interface ModelServer {
  /** The base URL, ending in `/v1`. */
  readonly url: string;
  /** Every request so far, in order of arrival. */
  readonly requests: readonly ModelServerRequest[];
  /** Rejects if the script ever threw while its client was waiting, so that no failed assertion is lost. */
  close(): Promise<void>;
}

/** Formats events as a server-sent stream. */
export function sse(...events: (object | '[DONE]')[]): string {
  return events
    .map((event) => `data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`)
    .join('');
}

function completion(reply: ScriptedMessage, body: any, serial: number): RawReply {
  const { text = null, toolCalls = [], refusal, usage: used = { input: 10, output: 5 } } = reply;
  const calls = toolCalls.map(({ name, arguments: args, extra }, index) => ({
    id: `call_${serial}_${index}`,
    type: 'function',
    function: { name, arguments: typeof args === 'string' ? args : JSON.stringify(args) },
    ...extra,
  }));
  const finish_reason = reply.finish ?? (calls.length > 0 ? 'tool_calls' : 'stop');
  const usage = used && {
    prompt_tokens: used.input,
    completion_tokens: used.output,
    prompt_tokens_details: { cached_tokens: used.cached, cache_write_tokens: used.written },
  };
  const message = { role: 'assistant', content: text, refusal };

  if (!body?.stream) {
    const whole = { ...message, tool_calls: calls.length > 0 ? calls : undefined };
    return { status: 200, json: { choices: [{ index: 0, message: whole, finish_reason }], usage } };
  }
  const stream = sse(
    { choices: [{ index: 0, delta: message }] },
    ...calls.map((call, index) => ({ choices: [{ index: 0, delta: { tool_calls: [{ index, ...call }] } }] })),
    { choices: [{ index: 0, delta: {}, finish_reason }] },
    ...(usage && body.stream_options?.include_usage ? [{ choices: [], usage }] : []),
    '[DONE]',
  );
  return { status: 200, chunks: [stream] };
}

async function send(response: ServerResponse, { status, headers, json, chunks }: RawReply): Promise<void> {
  response.writeHead(status, {
    'content-type': chunks ? 'text/event-stream' : 'application/json',
    ...headers,
  });
  try {
    for await (const chunk of chunks ?? []) {
      if (response.destroyed) return;
      await new Promise((written) => response.write(chunk, written));
    }
    response.end(JSON.stringify(json));
  } catch {
    response.destroy();
  }
}

async function readRequest(incoming: IncomingMessage, response: ServerResponse): Promise<ModelServerRequest> {
  const hangUp = new AbortController();
  response.on('close', () => response.writableEnded || hangUp.abort());
  const body = await readText(incoming);
  const label = (name: string) => decodeURIComponent(String(incoming.headers[`x-muster-${name}`] ?? ''));
  return {
    method: incoming.method ?? '',
    path: incoming.url ?? '',
    body: body ? JSON.parse(body) : undefined,
    headers: incoming.headers,
    task: label('task'),
    subtask: label('subtask'),
    agent: label('agent'),
    execution: label('execution'),
    signal: hangUp.signal,
  };
}

/** Starts a Chat Completions server on loopback that answers as the script says. */
export async function startModelServer(script: ModelScript): Promise<ModelServer> {
  const requests: ModelServerRequest[] = [];
  const failures: unknown[] = [];

  const server = createServer(async (incoming, response) => {
    try {
      const request = await readRequest(incoming, response);
      const serial = requests.push(request);
      const scripted = await script(request);
      const reply = typeof scripted === 'string' ? { text: scripted } : scripted;
      await send(response, 'status' in reply ? reply : completion(reply, request.body, serial));
    } catch (error) {
      if (incoming.socket.destroyed) return;
      failures.push(error);
      await send(response, { status: 400, json: { error: { message: `The script threw: ${error}` } } });
    }
  });
  // Room for a thousand calls that connect at once.
  await once(server.listen({ host: '127.0.0.1', port: 0, backlog: 4096 }), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    requests,
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
      if (failures.length > 0) throw failures[0];
    },
  };
}
