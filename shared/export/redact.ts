import { createScanner } from '../gate/secrets.js';
import { parseJson, stringsIn } from '../json.js';
import type { ChatMessage } from './example.js';

/** One of the scanner's rules reads only files of this name. */
const SCANNED_AS = '.npmrc';

/** Takes out, wherever it stands, each secret that the gate's scanner finds anywhere. It throws if the scan fails. */
export async function redact(
  messages: readonly ChatMessage[],
): Promise<{ messages: ChatMessage[]; redactions: number }> {
  const texts = messages.flatMap(({ content, tool_calls = [] }) => [
    content,
    // Arguments are JSON, whose escapes would hide a secret of several lines.
    ...tool_calls.flatMap(({ function: { arguments: json } }) => stringsIn(parseJson(json) ?? json)),
  ]);
  const scan = await createScanner();
  const leaks = await scan({ path: SCANNED_AS, bytes: Buffer.from(texts.join('\n')), executable: false });
  // The scanner reads bytes. The longest go first, since one secret may hold another.
  const kinds = new Map(leaks.map(({ text, kind }) => [Buffer.from(text, 'latin1').toString(), kind]));
  const secrets = [...kinds].sort(([a], [b]) => b.length - a.length);

  const clean = (text: string): string =>
    secrets.reduce((rest, [secret, kind]) => rest.replaceAll(secret, `[redacted ${kind}]`), text);
  const cleanArguments = (json: string): string => {
    const value = parseJson(json);
    if (value === undefined) return clean(json);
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
