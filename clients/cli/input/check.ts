import { splitChain } from '../../../shared/checks/shell.js';
import type { Check } from '../../../shared/domain/checks.js';
import { MusterError } from '../../../shared/errors.js';

const MAX_NAME_CHARACTERS = 100;
const CLOSED_QUOTES = /^(?:[^'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")*$/s;

/** Plain words run as they are, which needs no shell in the sandbox. Any other syntax is left to `sh`. */
export function parseCommand(text: string, flag: string): string[] {
  const script = text.trim();
  if (!CLOSED_QUOTES.test(script)) {
    throw new MusterError('invalid_input', `${flag} has a quote that is not closed: ${script}`);
  }
  if (script.replace(/'[^']*'|"[^"]*"/g, '').includes('\u00a0')) {
    throw new MusterError('invalid_input', `${flag} has a no-break space. Type a plain space in its place.`);
  }
  const [first, ...others] = splitChain(script) ?? [];
  const isPlain = first && others.length === 0 && !first.hasGlob && !/^\w+=/.test(script);
  return isPlain ? [...first.words] : ['sh', '-c', script];
}

export function parseCheck(text: string): Check {
  return { name: text.trim().slice(0, MAX_NAME_CHARACTERS), command: parseCommand(text, '--check') };
}
