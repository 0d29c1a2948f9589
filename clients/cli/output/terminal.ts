/** All that the command line writes goes through here, so that no model or file can control the terminal. */
import { stripVTControlCharacters, styleText } from 'node:util';
import { MusterError } from '../../../shared/errors.js';

export type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan';

export interface Line {
  readonly text: string;
  readonly style?: Style | undefined;
}

/** Controls other than tab and newline, and the marks that reorder the text around them. */
const UNSAFE = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu;

const WRAP_OFF = '\x1b[?7l';
const WRAP_ON = '\x1b[?7h';
const ERASE_BELOW = '\x1b[J';
const linesUp = (count: number): string => (count > 0 ? `\x1b[${count}F` : '');

let pinned: readonly Line[] = [];
let hasReaderLeft = false;

export function printable(text: string): string {
  return stripVTControlCharacters(text).replace(UNSAFE, '');
}

export function oneLine(text: string): string {
  return printable(text)
    .split('\n')
    .map((line) => line.replaceAll('\t', ' ').trim())
    .filter(Boolean)
    .join(' ');
}

/** Whether stderr takes colour and redrawing. */
export function isLive(): boolean {
  return process.stderr.isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
}

/** Tells the person something, on stderr, above any pinned lines. */
export function say(text: string, style?: Style): void {
  redraw(`${styled({ text, style })}\n`, pinned);
}

/** Keeps these lines at the foot of a live terminal, in place of those that were there. */
export function pin(lines: readonly Line[]): void {
  redraw('', lines);
}

function redraw(above: string, lines: readonly Line[]): void {
  const erase = pinned.length > 0 ? linesUp(pinned.length) + ERASE_BELOW : '';
  // Unwrapped, each line takes one row however wide its characters are, so the count above is right.
  const foot = lines.length > 0 ? WRAP_OFF + lines.map((line) => `${styled(line)}\n`).join('') + WRAP_ON : '';
  pinned = lines;
  process.stderr.write(erase + above + foot);
}

function styled({ text, style }: Line): string {
  return style && isLive() ? styleText(style, printable(text), { validateStream: false }) : printable(text);
}

/** Prints a report on stdout. */
export function print(text: string): Promise<void> {
  return write(`${printable(text).replace(/\n$/, '')}\n`);
}

/** Prints what an agent produced: exactly, unless a terminal would be the one to read it. */
export function printOutput(text: string): Promise<void> {
  return process.stdout.isTTY ? print(text) : write(text);
}

/** Prints a file that is not text, which no terminal may be sent. */
export function printBytes(bytes: Uint8Array): Promise<void> {
  if (process.stdout.isTTY)
    throw new MusterError('invalid_input', 'It is not text. Send it to a file, with >.');
  return write(bytes);
}

export const printJson = (value: unknown): Promise<void> => writeJson(JSON.stringify(value, null, 2));
export const printJsonLine = (value: unknown): Promise<void> => writeJson(JSON.stringify(value));

/** Says that a change was made. With `--json` it also prints what a script needs. */
export async function confirm(
  { json }: { readonly json?: boolean },
  value: object,
  text: string,
): Promise<void> {
  say(text);
  if (json) await printJson(value);
}

function writeJson(json: string): Promise<void> {
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return write(`${json.replace(UNSAFE, escape)}\n`);
}

/** False once a write has found that stdout's reader has left, as `head` does. */
export const hasReader = (): boolean => !hasReaderLeft;

function write(content: string | Uint8Array): Promise<void> {
  return new Promise((resolve, reject) => {
    process.stdout.write(content, (error?: NodeJS.ErrnoException | null) => {
      hasReaderLeft ||= error?.code === 'EPIPE' || error?.code === 'ERR_STREAM_DESTROYED';
      if (error && !hasReaderLeft) reject(error);
      else resolve();
    });
  });
}

/** Resolves once everything written has been handed to the system. Exiting sooner would cut a pipe short. */
export async function flush(): Promise<void> {
  const streams = [process.stdout, process.stderr];
  await Promise.all(streams.map((stream) => new Promise((resolve) => stream.write('', resolve))));
}
