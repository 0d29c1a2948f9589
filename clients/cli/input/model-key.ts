/** A model key's name and value. No message here quotes either, since one is easily typed for the other. */
import { buffer } from 'node:stream/consumers';
import { parse } from 'dotenv';
import { closest, distance } from 'fastest-levenshtein';
import { decodeText } from '../../../shared/decode-text.js';
import { MusterError } from '../../../shared/errors.js';
import { isIntegrationSecret } from '../../../shared/integrations/secrets.js';
import { isMcpSecret } from '../../../shared/mcp/secrets.js';
import { MODEL_SECRET_NAMES, MODEL_SETTING_NAMES } from '../../../shared/models/settings.js';
import { readEnvironment } from '../../../shared/env-file.js';
import { interruption } from '../exit.js';
import { say } from '../output/terminal.js';
import { ask, canAsk } from './prompt.js';

const MAX_TYPOS = 4;
const STDIN_PATIENCE_MS = 2_000;

export function isKeyName(name: string): boolean {
  return isMcpSecret(name) || isIntegrationSecret(name) || MODEL_SECRET_NAMES.some((known) => known === name);
}

export function parseKeyName(given: string): string {
  if (isKeyName(given)) return given;
  throw new MusterError('invalid_input', `That is not the name of a model key. ${adviceOn(given)}`);
}

function adviceOn(given: string): string {
  if (given.includes('=')) return 'Give the name alone, and the value at the prompt or on standard input.';
  const wanted = given.toUpperCase();
  const setting = MODEL_SETTING_NAMES.find((known) => known === wanted);
  if (setting) return `${setting} is a setting: put it in .env, and deploy again.`;

  const nearest = closest(wanted, MODEL_SECRET_NAMES);
  const meant =
    MODEL_SECRET_NAMES.find((known) => wanted.length > MAX_TYPOS && known.includes(wanted)) ??
    (distance(wanted, nearest) <= MAX_TYPOS ? nearest : undefined);
  return meant
    ? `Did you mean ${meant}?`
    : `Give one of: ${MODEL_SECRET_NAMES.join(', ')}, or for an MCP server a name such as MCP_GITHUB_TOKEN, or for an integration INTEGRATION_GITHUB_TOKEN`;
}

/** What is typed or piped comes before the variable, which during a rotation may still hold the old key. */
export async function readKeyValue(
  name: string,
  fromEnv: boolean,
): Promise<{ value: string; source: string }> {
  const variable = readEnvironment()[name]?.trim() ?? '';
  const home = process.env[name] === undefined ? '.env' : 'the environment';
  const offered = fromEnv ? '' : await (canAsk() ? typed(name, variable && home) : piped());
  // A whole line of a `.env` file is taken for its value.
  const value = offered ? (parse(offered)[name] ?? offered) : variable;

  if (!value) {
    const remedy = 'Type it at a terminal, pipe it in, or set that variable in the environment or .env.';
    throw new MusterError('invalid_input', `No value for ${name} was given. ${remedy}`);
  }
  if (!/^[\x21-\x7e]+$/.test(value)) {
    throw new MusterError('invalid_input', `The value for ${name} is not one word of ASCII. Copy it again.`);
  }
  return { value, source: offered ? (canAsk() ? 'the prompt' : 'standard input') : home };
}

async function typed(name: string, fallback: string): Promise<string> {
  const line = await ask(`${name}${fallback && ` (Enter takes it from ${fallback})`}: `, { secret: true });
  interruption().throwIfAborted();
  if (line === undefined)
    throw new MusterError('invalid_input', 'No value was given, and nothing was changed.');
  return line;
}

async function piped(): Promise<string> {
  // A terminal would echo the key, and with stderr redirected there is nowhere to prompt.
  if (process.stdin.isTTY) return '';
  const hint = setTimeout(
    () => say('Waiting for the value on standard input. To use the variable, give --from-env.', 'dim'),
    STDIN_PATIENCE_MS,
  );
  const bytes = await buffer(process.stdin).finally(() => clearTimeout(hint));
  return decodeText(bytes, 'Standard input').trim();
}
