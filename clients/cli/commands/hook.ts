import { MusterError } from '../../../shared/errors.js';
import type { ClientFlags } from '../connection.js';
import { EXIT } from '../exit.js';
import { findRepository, type Repository } from '../git.js';
import { isApproved, readApprovals, recordApproval, startRecord } from '../hook/approvals.js';
import { installHook, removeHook } from '../hook/script.js';
import { findUncovered } from '../hook/staged.js';
import type { Host } from '../host.js';
import { realFolder } from '../input/files.js';
import { count, someOf } from '../output/format.js';
import { print, printJson, say } from '../output/terminal.js';

interface HookFlags extends ClientFlags {
  readonly repo?: string;
}

async function repositoryOf({ repo = '.' }: HookFlags): Promise<Repository> {
  const folder = realFolder(repo);
  const repository = await findRepository(folder);
  if (repository) return repository;
  throw new MusterError('invalid_input', `${folder} is not in a git repository. Give one as --repo.`);
}

export async function install(_host: Host, flags: HookFlags): Promise<number> {
  const repository = await repositoryOf(flags);
  const path = await installHook(repository);
  await startRecord(repository);
  await print(`Installed ${path}. It blocks staged files that no approved package covers.`);
  return EXIT.ok;
}

export async function uninstall(_host: Host, flags: HookFlags): Promise<number> {
  const path = await removeHook(await repositoryOf(flags));
  await print(path === undefined ? 'There is no pre-commit hook.' : `Removed ${path}.`);
  return EXIT.ok;
}

export async function allow(host: Host, flags: HookFlags, name: string): Promise<number> {
  const repository = await repositoryOf(flags);
  const { manifest } = await (await import('../input/package.js')).openPackage(host, flags, name);
  if (!isApproved(manifest)) {
    throw new MusterError(
      'wrong_state',
      `${name} was released by overriding the gate, so it is not an approved package.`,
    );
  }
  const files = await recordApproval(repository, manifest);
  await (flags.json
    ? printJson({ files })
    : print(`The hook now accepts ${count(files, 'file')} as ${name} has them.`));
  return EXIT.ok;
}

export async function check(_host: Host, flags: HookFlags): Promise<number> {
  const repository = await repositoryOf(flags);
  // Whoever calls this from a hook of their own has not run `install`.
  await startRecord(repository);
  const uncovered = await findUncovered(repository, await readApprovals(repository));
  if (uncovered.length === 0) return EXIT.ok;
  say(`No approved package covers these staged files: ${someOf(uncovered, 20)}`, 'red');
  say('If one does, name it: muster hook allow TASK|FILE.zip');
  say('To commit them all the same: git commit --no-verify');
  return EXIT.failed;
}
