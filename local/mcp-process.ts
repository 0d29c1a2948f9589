/** An MCP server as a child process. The SDK's own transport ends only the child, and would leave what `npx` starts. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { homedir } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  ReadBuffer,
  serializeMessage,
  type JSONRPCMessage,
  type Transport,
} from '@modelcontextprotocol/client';
import { getDefaultEnvironment } from '@modelcontextprotocol/client/stdio';
import { MAX_MESSAGE_BYTES, tooLarge, type Link, type OnBreak, type Program } from '../shared/mcp/link.js';
import { kill } from '../shared/sandbox/process-tree.js';
import { runtimeFile } from '../shared/sandbox/runtime-files.js';

const MAX_STDERR_CHARACTERS = 16_000;
/** How long a server has to end by itself once its input is closed, and to finish its last words once it has ended. */
const GRACE_MS = 500;

/** Starts it in a process group of its own, which dies with this process, and with none of this process's keys. */
export async function launch({ command, env, cwd = homedir() }: Program, onBreak: OnBreak): Promise<Link> {
  const child = spawn('/bin/sh', [runtimeFile('launch.sh'), 'unlimited', 'unlimited', ...command], {
    cwd,
    env: { ...getDefaultEnvironment(), ...env },
    detached: true,
    stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
  });
  const { pid, stdin, stdout, stderr } = child;
  if (pid === undefined) {
    await once(child, 'error');
    throw new Error(`It could not be started in ${cwd}. Check that the folder exists.`);
  }

  let lastWords = '';
  stderr
    .setEncoding('utf8')
    .on('data', (text: string) => (lastWords = (lastWords + text).slice(-MAX_STDERR_CHARACTERS)));
  // A write to a server that has ended fails, and its exit says why.
  stdin.on('error', () => undefined);

  const grace = (): Promise<void> => sleep(GRACE_MS, undefined, { ref: false });
  const closed = once(child, 'close');
  const ended = once(child, 'exit').then(async () => {
    kill(-pid);
    await Promise.race([closed, grace()]);
    for (const stream of child.stdio) stream?.destroy();
    onBreak(new Error(`It ended with ${child.signalCode ?? `code ${String(child.exitCode)}`}.`));
  });

  const close = async (): Promise<void> => {
    stdin.end();
    await Promise.race([ended, grace()]);
    // Once it has ended, its id may be another's.
    if (child.exitCode === null && child.signalCode === null) kill(-pid);
    await ended;
  };

  const buffer = new ReadBuffer({ maxBufferSize: MAX_MESSAGE_BYTES });
  const nextMessage = (): JSONRPCMessage | null => {
    for (;;) {
      try {
        return buffer.readMessage();
      } catch {
        // Many servers log to their output too. Such a line is passed over.
      }
    }
  };
  const receive = (chunk: Buffer): void => {
    try {
      buffer.append(chunk);
    } catch {
      stdout.destroy();
      return onBreak(tooLarge());
    }
    for (let message; (message = nextMessage());) transport.onmessage?.(message);
  };
  const transport: Transport = {
    start: () => Promise.resolve(void stdout.on('data', receive)),
    send: (message) => Promise.resolve(void stdin.write(serializeMessage(message))),
    close,
  };
  return { transport, close, lastWords: () => lastWords };
}
