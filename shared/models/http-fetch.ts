import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';

const MAX_ERROR_BYTES = 64 * 1024;

/** A good answer, whose body stays a Node stream: a web stream around it costs more than all the rest of a call. */
export class Accepted extends Response {
  constructor(readonly message: IncomingMessage) {
    super(null, { status: message.statusCode });
  }
}

async function refusalOf(message: IncomingMessage): Promise<Response> {
  const chunks: Buffer[] = [];
  try {
    let bytes = 0;
    for await (const chunk of message as AsyncIterable<Buffer>) {
      chunks.push(chunk);
      if ((bytes += chunk.length) > MAX_ERROR_BYTES) break;
    }
  } catch {
    // The status says that the call was refused, however little of the reason came.
  }
  const headers = Object.entries(message.headers).map(([name, value]) => [name, String(value)]);
  return new Response(chunks.length > 0 ? Buffer.concat(chunks) : null, {
    status: message.statusCode,
    headers,
  });
}

/**
 * As much of `fetch` as the `openai` package needs here. Node's own gives up after five minutes of
 * silence, which a model on a CPU can exceed, and it follows redirects, which would resend the prompt.
 */
export function httpFetch(url: string, { method, headers, body, signal }: RequestInit): Promise<Response> {
  const send = url.startsWith('https:') ? httpsRequest : httpRequest;
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const request = send(url, { method, headers: Object.fromEntries(headers as Headers) }, (message) => {
      // It offers to keep the connection, then closes it after a stream, which would fail the next call.
      if (message.headers.server === 'llama.cpp') request.shouldKeepAlive = false;
      const { statusCode = 0 } = message;
      resolve(statusCode >= 200 && statusCode < 300 ? new Accepted(message) : refusalOf(message));
    });
    // Once the answer is whole its connection serves other calls, and a late abort leaves it alone.
    signal?.addEventListener('abort', () => request.destroy(signal.reason as Error));
    request.on('error', reject).end(body);
  });
}
