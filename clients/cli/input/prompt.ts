import { createInterface } from 'node:readline/promises';
import { Writable } from 'node:stream';
import { interruption } from '../exit.js';

/** Whether a person can see a question and answer it. */
export function canAsk(): boolean {
  return process.stdin.isTTY && process.stderr.isTTY;
}

/** Reads one line, trimmed. Gives undefined on Ctrl-D, or if the command is interrupted. */
export async function ask(prompt: string, { secret = false } = {}): Promise<string | undefined> {
  const signal = interruption();
  const output = secret ? new Writable({ write: (_chunk, _encoding, done) => done() }) : process.stderr;
  const reader = createInterface({ input: process.stdin, output, terminal: true, prompt, signal });
  // While the terminal is raw, Ctrl-C is only a key.
  reader.on('SIGINT', () => process.emit('SIGINT'));
  if (secret) process.stderr.write(prompt);
  else reader.prompt();

  const line = await new Promise<string | undefined>((resolve) => {
    reader.once('line', resolve).once('close', () => resolve(undefined));
  });
  reader.close();
  if (secret || line === undefined) process.stderr.write('\n');
  return line?.trim();
}
