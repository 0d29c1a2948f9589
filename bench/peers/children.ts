/** Child processes, none of which outlives this one. */
import { fork, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const REPLY_TIMEOUT_MS = 240_000;
const TICK_MS = 10;

/** Those still running, with the signal that stops each. */
const children = new Map<ChildProcess, NodeJS.Signals>();

process.on('exit', () => children.forEach((signal, child) => child.kill(signal)));
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));

export function own(child: ChildProcess, signal: NodeJS.Signals = 'SIGKILL'): ChildProcess {
  children.set(child, signal);
  return child.on('exit', () => children.delete(child)).on('error', () => children.delete(child));
}

export function isRunning(child: ChildProcess): boolean {
  return children.has(child);
}

export async function stop(child: ChildProcess, signal = children.get(child)): Promise<void> {
  if (!isRunning(child)) return;
  child.kill(signal);
  await once(child, 'exit');
}

/** Of this process's environment a child gets only the PATH, so that no key or proxy of yours can reach it. */
export function environment(more: NodeJS.ProcessEnv = {}): NodeJS.ProcessEnv {
  return {
    PATH: process.env.PATH,
    NODE_NO_WARNINGS: '1',
    DO_NOT_TRACK: '1',
    MASTRA_TELEMETRY_DISABLED: '1',
    TEMPORAL_VERSION_CHECK_DISABLED: '1',
    ...more,
  };
}

export function forkModule(file: string, env?: NodeJS.ProcessEnv): ChildProcess {
  return own(fork(join(import.meta.dirname, file), { env: environment(env) }));
}

/** The caller vouches for `Message`: both ends are in this folder. */
export async function nextMessage<Message>(child: ChildProcess): Promise<Message> {
  const failure = new AbortController();
  const onExit = (): void => failure.abort('ended');
  const timer = setTimeout(() => failure.abort('timed out'), REPLY_TIMEOUT_MS);
  child.once('exit', onExit);
  try {
    return (await once(child, 'message', { signal: failure.signal }))[0] as Message;
  } catch (cause) {
    throw new Error(`${child.spawnargs.join(' ')} ${String(failure.signal.reason ?? cause)}`, { cause });
  } finally {
    clearTimeout(timer);
    child.off('exit', onExit);
  }
}

export function ask<Reply>(child: ChildProcess, request: object): Promise<Reply> {
  child.send(request);
  return nextMessage(child);
}

/** The numbers that follow the name in /proc/PID/stat, or none if the process has gone. */
function statOf(pid: string): number[] {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    return stat
      .slice(stat.lastIndexOf(')') + 2)
      .split(' ')
      .map(Number);
  } catch {
    return [];
  }
}

/** The processor time of a process and of its children, living or not. */
export function cpuMsOf({ pid }: ChildProcess): number {
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((name) => {
      const stat = statOf(name);
      return Number(name) === pid || stat[1] === pid ? stat.slice(11, 15) : [];
    })
    .reduce((sum, ticks) => sum + ticks * TICK_MS, 0);
}
