import { createScanner } from '../gate/secrets.js';
import type { ChatMessage } from './example.js';

/** One of the scanner's rules reads only files of this name. */
const SCANNED_AS = '.npmrc';

function parsed(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return json;
  }
}

/** Arguments are JSON, whose escapes would hide a secret of several lines. */
function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

/** Takes out, wherever it stands, each secret that the gate's scanner finds anywhere. It throws if the scan fails. */
export async function redact(
  messages: readonly ChatMessage[],
): Promise<{ messages: ChatMessage[]; redactions: number }> {
  const texts = messages.flatMap(({ content, tool_calls = [] }) => [
    content,
    ...tool_calls.flatMap((call) => textsIn(parsed(call.function.arguments))),
  ]);
  const scan = await createScanner();
  const leaks = await scan({ path: SCANNED_AS, bytes: Buffer.from(texts.join('\n')), executable: false });
  // The scanner reads bytes. The longest go first, since one secret may hold another.
  const kinds = new Map(leaks.map(({ text, kind }) => [Buffer.from(text, 'latin1').toString(), kind]));
  const secrets = [...kinds].sort(([a], [b]) => b.length - a.length);

  const clean = (text: string): string =>
    secrets.reduce((rest, [secret, kind]) => rest.replaceAll(secret, `[redacted ${kind}]`), text);
  const cleanArguments = (json: string): string => {
    const value = parsed(json);
    if (value === json) return clean(json);
    const cleaned = JSON.stringify(value, (_, part: unknown) =>
      typeof part === 'string' ? clean(part) : part,
    );
    return cleaned === JSON.stringify(value) ? clean(json) : cleaned;
  };
  return {
    redactions: secrets.length,
    messages: messages.map(({ tool_calls, ...message }) => ({
      ...message,
      content: clean(message.content),
      ...(tool_calls && {
        tool_calls: tool_calls.map((call) => ({
          ...call,
          function: { ...call.function, arguments: cleanArguments(call.function.arguments) },
        })),
      }),
    })),
  };
}
