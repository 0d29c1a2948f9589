/** Runs a check in the user's own image, with Docker or Podman. */
import { execFile } from 'node:child_process';
import { basename } from 'node:path';
import { promisify } from 'node:util';
import { MusterError } from '../errors.js';
import { causeOf, findProgram, type Isolation } from './isolation.js';
import type { Limits } from './limits.js';
import { runtimeFolder } from './runtime-files.js';

const ENGINES = ['docker', 'podman'] as const;
const TIMEOUT_MS = 30_000;
/** The kernel's limit counts threads, of which runtimes start many. */
const THREADS_EACH = 8;
/** What a client needs to find its engine. None of it enters the container. */
const CLIENT_VARIABLE = /^(HOME|PATH|XDG_\w+|DOCKER_\w+|CONTAINERS?_\w+|DBUS_SESSION_BUS_ADDRESS)$/;

/** The engine's own exit code, for a container that it could not start. */
const NOT_STARTED = 125;
/** That of a process which the kernel killed. */
const KILLED = 137;

/** What an exit code says of the container itself, whose processes only the engine can watch. */
export function faultOfContainer(
  { level }: Isolation,
  exitCode: number | null,
  { memoryMb, remedies }: Limits,
): { reason: string; isBroken: boolean } | undefined {
  if (!ENGINES.some((engine) => engine === level)) return undefined;
  if (exitCode === NOT_STARTED)
    return { reason: `${level} could not start the container; see the output.`, isBroken: true };
  const reason = `The check was killed, most likely for using more than ${memoryMb} MB of memory. ${remedies.memory_mb}`;
  return exitCode === KILLED ? { reason, isBroken: false } : undefined;
}

function inEngine(engine: (typeof ENGINES)[number], program: string, image: string, limits: Limits) {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => CLIENT_VARIABLE.test(name)));
  const call = (...args: string[]): Promise<unknown> =>
    promisify(execFile)(program, args, { env, timeout: TIMEOUT_MS });
  // What the check writes must be Muster's to read and remove.
  const user =
    engine === 'podman' ? '--userns=keep-id' : `--user=${process.getuid?.() ?? 0}:${process.getgid?.() ?? 0}`;

  const isolation: Isolation = {
    level: engine,
    confinesPrograms: true,
    isImage: true,
    hostEnv: env,
    wrap: (root, cwd) =>
      [
        [program, 'run', '--rm', '--init', '--pull=never', `--name=${basename(root)}`, user],
        ['--network=none', '--read-only', '--cap-drop=ALL', '--security-opt=no-new-privileges'],
        [`--memory=${limits.memoryMb}m`, `--memory-swap=${limits.memoryMb}m`],
        [`--pids-limit=${limits.processes * THREADS_EACH}`, '--tmpfs=/tmp:rw,exec,size=64m'],
        [`--volume=${root}:${root}`, `--volume=${runtimeFolder()}:${runtimeFolder()}:ro`],
        [`--workdir=${cwd}`, '--entrypoint=', image],
      ].flat(),
    // Killing the client leaves its container running. One that ended by itself is gone, which is an error.
    cleanUp: (root) => call('rm', '--force', basename(root)).catch(() => undefined),
  };
  return { call, isolation };
}

/** Throws `sandbox_unavailable` unless an engine runs and has the image. A task may not make it pull one. */
export async function containerFor(image: string, limits: Limits): Promise<Isolation> {
  const failures: string[] = [];
  for (const engine of ENGINES) {
    const program = findProgram(engine);
    if (program === undefined) continue;
    const { call, isolation } = inEngine(engine, program, image, limits);
    try {
      await call('image', 'inspect', '--format={{.Id}}', image);
      return isolation;
    } catch (error) {
      failures.push(`${engine}: ${causeOf(error)}`);
    }
  }
  const problem =
    failures.length === 0
      ? 'neither Docker nor Podman is installed. Install one'
      : `no engine has it (${failures.join('; ')}). Start the engine and pull the image`;
  throw new MusterError(
    'sandbox_unavailable',
    `The task asks for the image ${image}, but ${problem}, or leave environment.image out.`,
  );
}
