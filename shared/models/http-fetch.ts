import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';

const MAX_ERROR_BYTES = 64 * 1024;
const DRAIN_TIMEOUT_MS = 1000;

/** Reads to the end so that the connection can be used again, unless the server keeps it open. */
function drain(message: IncomingMessage): void {
  if (message.destroyed) return;
  const timer = setTimeout(() => message.destroy(), DRAIN_TIMEOUT_MS).unref();
  message.once('close', () => clearTimeout(timer)).resume();
}

function bodyOf(message: IncomingMessage, maxBytes: number): ReadableStream<Uint8Array> {
  let open = true;
  let bytes = 0;
  return new ReadableStream({
    start(controller) {
      const close = (): void => {
        if (open) controller.close();
        open = false;
      };
      message.on('end', close).on('error', (error) => controller.error(error));
      message.on('data', (chunk: Buffer) => {
        if (!open) return;
        controller.enqueue(chunk);
        bytes += chunk.length;
        if (bytes <= maxBytes) return;
        close();
        message.destroy();
      });
    },
    cancel() {
      open = false;
      drain(message);
    },
  });
}

function responseOf(message: IncomingMessage): Response {
  const status = message.statusCode ?? 0;
  const headers = Object.entries(message.headers).map(([name, value]) => [name, String(value)]);
  return new Response(bodyOf(message, status < 300 ? Infinity : MAX_ERROR_BYTES), { status, headers });
}

/**
 * As much of `fetch` as the `openai` package needs here. Node's own gives up after five minutes of
 * silence, which a model on a CPU can exceed, and it follows redirects, which would resend the prompt.
 * The body has no back-pressure, so read it as it arrives.
 */
export function httpFetch(url: string | URL | Request, init: RequestInit = {}): Promise<Response> {
  const target = new URL(url instanceof Request ? url.url : url);
  const send = target.protocol === 'https:' ? httpsRequest : httpRequest;
  const options = {
    method: init.method,
    headers: Object.fromEntries(new Headers(init.headers)),
    signal: init.signal ?? undefined,
  };
  return new Promise<IncomingMessage>((resolve, reject) => {
    const request = send(target, options, (message) => {
      // It offers to keep the connection, then closes it after a stream, which would fail the next call.
      if (message.headers.server === 'llama.cpp') request.shouldKeepAlive = false;
      resolve(message);
    });
    request.on('error', reject).end(init.body);
  }).then(responseOf);
}
