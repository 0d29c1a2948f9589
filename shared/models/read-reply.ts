import type { Readable } from 'node:stream';
import { createParser } from 'eventsource-parser';
import { BadReply } from './faults.js';
import type { Answer, ReplyBuilder } from './protocol.js';

/** The most characters that a model may write in one reply. */
export const MAX_REPLY_LENGTH = 16 * 1024 * 1024;

/** The most characters of one event or plain body, where a character may take six once it is escaped. */
const MAX_EVENT_LENGTH = 4 * MAX_REPLY_LENGTH;

const DRAIN_TIMEOUT_MS = 1000;

const TOO_LONG = `sent a reply of more than ${MAX_REPLY_LENGTH} characters`;

interface BodyReader {
  /** Whether the server has marked the end of the reply. */
  readonly done: boolean;
  feed(text: string): void;
  end(): void;
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new BadReply('sent a reply that is cut short or is not JSON');
  }
}

// The `openai` package has a reader too, but its time is quadratic in the size of an event.
function eventReader(add: (event: unknown) => void): BodyReader {
  let done = false;
  const parser = createParser({
    maxBufferSize: MAX_EVENT_LENGTH,
    onEvent({ data }) {
      if (data.startsWith('[DONE]')) done = true;
      else if (data !== '' && !done) add(parseJson(data));
    },
    onError({ type }) {
      if (type === 'max-buffer-size-exceeded') throw new BadReply(TOO_LONG);
    },
  });
  return {
    get done() {
      return done;
    },
    feed: (text) => parser.feed(text),
    // Some servers leave out the blank line after their last event.
    end: () => parser.feed('\n\n'),
  };
}

function jsonReader(add: (event: unknown) => void): BodyReader {
  let body = '';
  let done = false;
  return {
    get done() {
      return done;
    },
    feed(text) {
      body += text;
      if (body.length > MAX_EVENT_LENGTH) throw new BadReply(TOO_LONG);
    },
    end() {
      add(parseJson(body));
      done = true;
    },
  };
}

/** Takes a reply's text as it comes. Each method gives the answer once it is whole, and throws for a bad one. */
interface ReplyReader {
  feed(text: string): Answer | undefined;
  end(): Answer;
}

/**
 * Reads a reply, streamed or not. The first character decides which, because servers that
 * ignore `stream` and proxies that relabel bodies are both common.
 */
function replyReader(builder: ReplyBuilder, onProgress: () => void): ReplyReader {
  const add = (event: unknown): void => {
    builder.add(event);
    if (builder.length > MAX_REPLY_LENGTH) throw new BadReply(TOO_LONG);
    if (builder.length > 0) onProgress();
  };
  let reader: BodyReader | undefined;
  return {
    feed(piece) {
      const text = reader ? piece : piece.trimStart();
      if (text === '') return undefined;
      reader ??= /^[{[<]/.test(text) ? jsonReader(add) : eventReader(add);
      reader.feed(text);
      return reader.done ? builder.build() : undefined;
    },
    end() {
      reader?.end();
      if (!reader?.done && !builder.finished) throw new BadReply('ended its reply early');
      return builder.build();
    },
  };
}

/** Resolves as soon as the reply is whole. What follows it is let through, so that the connection can be used again. */
export function readReply(body: Readable, builder: ReplyBuilder, onProgress: () => void): Promise<Answer> {
  const reader = replyReader(builder, onProgress);
  return new Promise((resolve, reject) => {
    const onData = (text: string): void => attempt(() => reader.feed(text));
    const onEnd = (): void => attempt(() => reader.end());
    function attempt(read: () => Answer | undefined): void {
      try {
        const answer = read();
        if (!answer) return;
        resolve(answer);
      } catch (error) {
        reject(error instanceof Error ? error : new Error(String(error)));
      }
      body.off('data', onData).off('end', onEnd);
      closeIfLingering(body);
    }
    body.setEncoding('utf8').on('data', onData).on('end', onEnd).on('error', reject);
  });
}

function closeIfLingering(body: Readable): void {
  if (body.destroyed) return;
  const timer = setTimeout(() => body.destroy(), DRAIN_TIMEOUT_MS).unref();
  body.once('close', () => clearTimeout(timer));
}
