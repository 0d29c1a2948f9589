/** Runs one outside program to its end, whatever it does. */
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ProgramOrder, RunError, Spent, ToolEvent } from '../../../shared/runners/protocol.js';
import type { News } from './adapters/adapter.js';
import { ADAPTERS } from './adapters/index.js';
import { Observer } from './observer.js';
import { ProcessFamily } from './process-family.js';
import type { ProgramProfile } from './profiles.js';

export interface Surroundings {
  readonly folder: string;
  /** Aborts with a `RunError` as its reason. */
  readonly signal: AbortSignal;
  readonly onTool: (event: ToolEvent) => void;
}

export interface ProgramRun {
  readonly ending: NonNullable<News['ending']>;
  readonly tools: ToolEvent[];
  readonly spent: Spent;
  readonly isolation: string;
}

const STDERR_CHARACTERS = 800;
/** How long a program that has given its answer may take to exit. */
const LINGER_MS = 5_000;
/** How long to wait for the last output, should a stray process hold the pipes open. */
const DRAIN_MS = 500;
/** What `sh` exits with if the program cannot be run, or is not there. */
const CANNOT_RUN = [126, 127];

/** The machine's own variables, by which a program finds its login. Muster's key is not among them. */
export function environmentOf(
  ...more: readonly (Readonly<Record<string, string>> | undefined)[]
): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('MUSTER_'));
  return Object.fromEntries([...inherited, ...more.flatMap((variables) => Object.entries(variables ?? {}))]);
}

export async function runProgram(
  profile: ProgramProfile,
  order: Omit<ProgramOrder, 'files'>,
  { folder, signal, onTool }: Surroundings,
): Promise<ProgramRun> {
  signal.throwIfAborted();
  const adapter = ADAPTERS[profile.adapter];
  const request = {
    ...order,
    model: order.model ?? profile.model ?? null,
    allowCommands: profile.allow_commands && order.commands,
  };
  const { args, env, isolation } = adapter.invoke(request);
  const observer = new Observer(adapter, request, onTool);
  const words = [...profile.command, ...args, ...profile.args];
  const family = new ProcessFamily(words, folder, environmentOf(profile.env, env, { PWD: folder }));
  const { stdin, stdout, stderr } = family.child;

  let stop: (why: RunError | 'answered') => void = () => undefined;
  const stopped = new Promise<RunError | 'answered'>((resolve) => (stop = resolve));
  const after = (seconds: number, code: RunError['code'], message: string): NodeJS.Timeout =>
    setTimeout(() => stop({ code, message }), seconds * 1_000);
  const seconds = Math.min(profile.timeout_seconds, order.timeout_seconds);
  const timeout = after(seconds, 'timed_out', `It did not finish within ${seconds} s.`);
  const silence = after(profile.idle_seconds, 'hung', `It printed no event for ${profile.idle_seconds} s.`);
  const linger = setTimeout(() => observer.ending && stop('answered'), LINGER_MS);
  const onAbort = (): void => stop(signal.reason as RunError);
  signal.addEventListener('abort', onAbort);

  let complaint = '';
  stderr
    .setEncoding('utf8')
    .on('data', (text: string) => (complaint = (complaint + text).slice(-STDERR_CHARACTERS)));
  stdout.setEncoding('utf8').on('data', (text: string) => {
    const { events } = observer;
    observer.take(text);
    if (observer.events > events) for (const timer of [silence, linger]) timer.refresh();
    if (observer.fault) stop(observer.fault);
  });
  const drained = Promise.allSettled([once(stdout, 'close'), once(stderr, 'close')]);
  stdin.end(order.prompt);

  const cause = await Promise.race([family.exited.then((exit) => ({ exit })), stopped]);
  await family.end();
  await Promise.race([drained, sleep(DRAIN_MS, undefined, { ref: false })]);
  for (const stream of family.child.stdio) stream?.destroy();
  for (const timer of [timeout, silence, linger]) clearTimeout(timer);
  signal.removeEventListener('abort', onAbort);
  observer.take('\n');

  return { ...conclude(observer, cause, complaint.trim()), tools: observer.tools, isolation };
}

function conclude(
  { ending, fault, spent, events, strays }: Observer,
  cause: RunError | 'answered' | { exit: number | string },
  complaint: string,
): Pick<ProgramRun, 'ending' | 'spent'> {
  const failed = (code: RunError['code'], message: string): Pick<ProgramRun, 'ending' | 'spent'> => ({
    ending: { error: { code, message: `${message} ${complaint}`.trim() } },
    spent,
  });
  if (typeof cause === 'object' && 'code' in cause) return { ending: { error: cause }, spent };
  if (fault) return { ending: { error: fault }, spent };
  const exit = cause === 'answered' ? 0 : cause.exit;
  if (ending && (exit === 0 || 'error' in ending)) return { ending, spent };
  if (exit === 0)
    return failed('bad_output', `It ended with no answer.${strays[0] ? ` It printed: ${strays[0]}` : ''}`);
  if (typeof exit === 'string') return failed('crashed', `It was ended by ${exit}.`);
  if (events + strays.length > 0) return failed('crashed', `It exited with code ${exit}.`);
  // It gave up before it printed anything, as for a flag that it does not know, so it has called no model.
  const reason = CANNOT_RUN.includes(exit)
    ? 'It could not be started.'
    : `It exited at once, with code ${exit}.`;
  return { ...failed('not_started', reason), spent: { ...spent, complete: true } };
}
