import { createParser } from 'eventsource-parser';
import { BadReply } from './faults.js';
import type { Answer, ReplyBuilder } from './protocol.js';

/** The most characters that a model may write in one reply. */
export const MAX_REPLY_LENGTH = 16 * 1024 * 1024;

/** The most characters of one event or plain body, where a character may take six once it is escaped. */
const MAX_EVENT_LENGTH = 4 * MAX_REPLY_LENGTH;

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

/**
 * Reads a reply to its end, streamed or not. The first character decides which, because servers that
 * ignore `stream` and proxies that relabel bodies are both common.
 */
export async function readReply(
  body: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  builder: ReplyBuilder,
  onProgress: () => void,
): Promise<Answer> {
  const add = (event: unknown): void => {
    builder.add(event);
    if (builder.length > MAX_REPLY_LENGTH) throw new BadReply(TOO_LONG);
    if (builder.length > 0) onProgress();
  };

  const decoder = new TextDecoder();
  let reader: BodyReader | undefined;
  for await (const chunk of body) {
    let text = decoder.decode(chunk, { stream: true });
    if (!reader) {
      text = text.trimStart();
      if (text === '') continue;
      reader = /^[{[<]/.test(text) ? jsonReader(add) : eventReader(add);
    }
    reader.feed(text);
    if (reader.done) return builder.build();
  }

  reader?.end();
  if (!reader?.done && !builder.finished) throw new BadReply('ended its reply early');
  return builder.build();
}
