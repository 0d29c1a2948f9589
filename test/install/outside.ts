/** A folder outside the checkout, and commands that run in it with nothing of the checkout in reach. */
import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { afterAll } from 'vitest';

export type Variables = Record<string, string | undefined>;

export const CHECKOUT = process.cwd();
export const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'muster-install-')));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

/** `npm run` puts the checkout's own tools on the PATH, where they would hide any that the package lacks. */
const PATH = process.env
  .PATH!.split(delimiter)
  .filter((folder) => !folder.includes('node_modules'))
  .join(delimiter);

const OF_THIS_RUN =
  /^(npm_(package|lifecycle|command|config_(local_prefix|prefix))|INIT_CWD|NODE_(ENV|PATH)$|VITE)/;

/** The machine's own settings, by which npm finds its registry and its cache. */
const MACHINE: Variables = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !OF_THIS_RUN.test(name))),
  PATH,
};

/** A user with no keys, no profile and no model but the one that a test gives. */
export const NEWCOMER: Variables = {
  PATH,
  HOME: folderOf('home'),
  NO_COLOR: '1',
  OLLAMA_HOST: 'http://127.0.0.1:9',
  AWS_EC2_METADATA_DISABLED: 'true',
  AWS_ENDPOINT_URL: 'http://127.0.0.1:9',
};

export function folderOf(name: string, files: Record<string, string> = {}): string {
  const folder = join(scratch, name);
  mkdirSync(folder, { recursive: true });
  for (const [path, text] of Object.entries(files)) writeFileSync(join(folder, path), text);
  return folder;
}

/** Rejects, with all that the command printed, unless it exits with 0. */
export async function run(cwd: string, [command, ...args]: string[], env = NEWCOMER) {
  return promisify(execFile)(command!, args, { cwd, env, maxBuffer: 2 ** 26 }).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
}

export const npm = (cwd: string, ...args: string[]) =>
  run(cwd, ['npm', ...args, '--prefer-offline', '--no-audit', '--no-fund'], MACHINE);

/** Commits the checkout's files as they are now, so that a change is tested before it is committed. */
export async function publishToGit(): Promise<string> {
  const repository = folderOf('repository');
  const listing = ['git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard'];
  const paths = (await run(CHECKOUT, listing, MACHINE)).stdout.split('\0').filter(existsSync);
  for (const path of paths) {
    mkdirSync(dirname(join(repository, path)), { recursive: true });
    cpSync(path, join(repository, path));
  }
  const git = ['git', '-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
  for (const args of [['init'], ['add', '--all'], ['commit', '--quiet', '--message', 'Test']])
    await run(repository, [...git, ...args]);
  return `git+${pathToFileURL(repository).href}`;
}
