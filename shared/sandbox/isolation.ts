import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { promisify } from 'node:util';
import { messageOf, MusterError } from '../errors.js';
import { bubblewrap } from './bubblewrap.js';
import { CheckFolder } from './folder.js';
import { permissionFlags } from './permission.js';
import { killProcessesIn } from './process-tree.js';
import { libraryPath, runtimeFolder } from './runtime-files.js';
import { ISOLATION_LEVELS, type IsolationLevel } from './settings.js';

export interface Reach {
  /** Files and folders outside the check's own that it may read. Default: none. */
  readonly readable?: readonly string[];
  /** For the installer, which runs no code but the package manager's. Only bubblewrap takes it. Default: false. */
  readonly sharesNetwork?: boolean;
}

export interface Isolation {
  readonly level: IsolationLevel | 'docker' | 'podman' | 'none';
  /** Whether the system confines any program. If not, only Node can be held, by its permission model. */
  readonly confinesPrograms: boolean;
  /** The words to put before a command. `root` is the check's folder. */
  readonly wrap: (root: string, cwd: string, reach?: Reach) => string[];
  /** Whether the programs are those of a container image, and not this machine's. Default: false. */
  readonly isImage?: boolean;
  /** The variables of the program that builds the isolation. Default: none. */
  readonly hostEnv?: NodeJS.ProcessEnv;
  /** More variables for every process inside. A PATH among them is searched last. Default: none. */
  readonly variables?: Readonly<Record<string, string>> | undefined;
  /** Ends what may have outlived a command's process group. */
  readonly cleanUp?: (root: string) => Promise<unknown>;
}

const PROBE_TIMEOUT_MS = 20_000;

export function findProgram(name: string): string | undefined {
  const folders = [...(process.env.PATH ?? '').split(delimiter), '/usr/bin', '/usr/sbin', '/sbin'];
  return folders
    .filter((folder) => isAbsolute(folder))
    .map((folder) => join(folder, name))
    .find((path) => existsSync(path));
}

function requireProgram(name: string): string {
  const path = findProgram(name);
  if (path === undefined) throw new Error(`${name} is not installed`);
  return path;
}

function sandboxExec(program: string): Isolation['wrap'] {
  const profile = join(runtimeFolder(), 'sandbox-exec.sb');
  const npm = join(process.execPath, '../../lib/node_modules/npm');
  return (root, _cwd, { readable = [] } = {}) => {
    const [PYTHON = root, PYTHON_LIB = root] = readable;
    const parameters = {
      ROOT: root,
      RUNTIME: runtimeFolder(),
      NODE: process.execPath,
      NPM: npm,
      PYTHON,
      PYTHON_LIB,
    };
    return [program, '-f', profile, ...Object.entries(parameters).flatMap((pair) => ['-D', pair.join('=')])];
  };
}

/** The PID namespace hides other processes, and ends the whole tree with its first one. */
function namespaces(program: string): Isolation['wrap'] {
  const flags = ['--user', '--map-root-user', '--net', '--pid', '--fork', '--kill-child', '--mount-proc'];
  // Loopback starts down, and tests need it to call their own servers. The shell stays as process 1,
  // which ignores signals that the command should obey.
  const init = '"$0" link set lo up 2>/dev/null; "$@"; exit $?';
  const ip = findProgram('ip') ?? 'false';
  return () => [program, ...flags, '/bin/sh', '-c', init, ip];
}

type MachineIsolation = Isolation & { readonly level: IsolationLevel };

function isolationAt(level: IsolationLevel): MachineIsolation {
  switch (level) {
    case 'bubblewrap':
      return { level, confinesPrograms: true, wrap: bubblewrap(requireProgram('bwrap')) };
    case 'sandbox-exec':
      return { level, confinesPrograms: true, wrap: sandboxExec(requireProgram('sandbox-exec')) };
    case 'node-permission+netns':
      return { level, confinesPrograms: false, wrap: namespaces(requireProgram('unshare')) };
    case 'node-permission':
      return { level, confinesPrograms: false, wrap: () => [], cleanUp: killProcessesIn };
  }
}

/** An installed tool proves nothing: containers and security modules often forbid what it needs. */
async function startNodeIn({ wrap, confinesPrograms }: Isolation): Promise<void> {
  await CheckFolder.use(async ({ root, files }) => {
    const node = [process.execPath, ...(confinesPrograms ? [] : permissionFlags(root)), '--eval', '0'];
    const options = { cwd: files, env: libraryPath(), timeout: PROBE_TIMEOUT_MS };
    await promisify(execFile)('/usr/bin/env', [...wrap(root, files), ...node], options);
  });
}

export function causeOf(error: unknown): string {
  const [firstLine] = (error as { stderr?: string }).stderr?.trim().split('\n') ?? [];
  return firstLine !== undefined && firstLine !== '' ? firstLine : messageOf(error);
}

/** The strongest level under which Node really starts, or the one that is pinned. */
export async function detectIsolation(wanted: IsolationLevel | 'auto'): Promise<MachineIsolation> {
  if (process.platform === 'win32') {
    throw new MusterError('sandbox_unavailable', 'Checks cannot be isolated on Windows. Run Muster in WSL.');
  }
  const failures: string[] = [];
  for (const level of wanted === 'auto' ? ISOLATION_LEVELS : [wanted]) {
    try {
      const isolation = isolationAt(level);
      await startNodeIn(isolation);
      return isolation;
    } catch (error) {
      failures.push(`${level}: ${causeOf(error)}`);
    }
  }
  const remedy = wanted === 'auto' ? 'Install bubblewrap.' : 'Mend that, or change MUSTER_SANDBOX.';
  throw new MusterError(
    'sandbox_unavailable',
    `Checks cannot be isolated (${failures.join('; ')}). ${remedy}`,
  );
}
