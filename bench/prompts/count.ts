/** Counts requests with OpenAI's o200k_base. Tools count as their JSON, which providers lay out in ways of their own. */
import { encode } from 'gpt-tokenizer/encoding/o200k_base';
import type { ModelServerRequest } from '../../test/support/model-server.js';

interface Body {
  readonly tools?: readonly object[];
  readonly response_format?: object;
  readonly messages: readonly { role: string; content: string | null; tool_calls?: readonly object[] }[];
}

/** Providers commonly cache no shorter prefix. */
const MIN_CACHED_TOKENS = 1_024;
/** The sections of a brief whose text is the user's, an agent's or a check's. Only their headings are Muster's. */
const MATERIAL =
  /^(# )?(Goal|Your subtask|Result of|Files?\b|New file|Changed file|Checks that|Evidence|The question|The plan so far).*\n/;

/** A loop sends each message again and again. */
const encoded = new Map<string, number[]>();

function tokensOf(text: string): number[] {
  const tokens = encoded.get(text) ?? encode(text, { disallowedSpecial: new Set() });
  encoded.set(text, tokens);
  return tokens;
}

function schemasOf({ tools, response_format }: Body): string {
  const schemas = tools ?? response_format;
  return schemas ? JSON.stringify(schemas) : '';
}

export function overheadOf(request: ModelServerRequest): Record<'system' | 'tools' | 'framing', number> {
  const body = request.body as Body;
  const [system = '', brief = ''] = body.messages.map(({ content }) => content ?? '');
  const framing = brief.split('\n\n# ').map((section) => MATERIAL.exec(section)?.[0] ?? section);
  return {
    system: tokensOf(system).length,
    tools: tokensOf(schemasOf(body)).length,
    framing: tokensOf(framing.join('\n\n# ')).length,
  };
}

function promptOf(request: ModelServerRequest): number[] {
  const body = request.body as Body;
  const messages = body.messages.map(
    ({ role, content, tool_calls }) =>
      `${role}\n${content ?? ''}${tool_calls ? JSON.stringify(tool_calls) : ''}`,
  );
  return ([] as number[]).concat(...[schemasOf(body), ...messages].map(tokensOf));
}

function sharedLength(a: readonly number[], b: readonly number[]): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/** `repeated` sums, for each request, the longest prefix that an earlier one had. */
export function reuseIn(
  requests: readonly ModelServerRequest[],
): Record<'input' | 'largest' | 'repeated' | 'cacheable', number> {
  const prompts = requests.map(promptOf);
  const prefixes = prompts.map((prompt, index) =>
    Math.max(0, ...prompts.slice(0, index).map((earlier) => sharedLength(prompt, earlier))),
  );
  const sizes = prompts.map(({ length }) => length);
  const sum = (counts: readonly number[]): number => counts.reduce((total, count) => total + count, 0);
  return {
    input: sum(sizes),
    largest: Math.max(...sizes),
    repeated: sum(prefixes),
    cacheable: sum(prefixes.filter((length) => length >= MIN_CACHED_TOKENS)),
  };
}
