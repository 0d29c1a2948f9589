import { LIMITS } from '../../../shared/domain/limits.js';
import { MusterError } from '../../../shared/errors.js';
import { Spool } from '../../../shared/packages/spool.js';
import { commitOf, git, gitList, parseListing } from '../git.js';
import { omit, type Entry, type Listing } from './entry.js';
import { AS_TOO_LARGE, requireWithinLimits } from './size.js';

const LINK_MODE = '120000';

/** Lists a folder as a commit has it. Blobs are read raw: `git archive` would run filters, and honour export-ignore. */
export async function listRevision(folder: string, revision: string): Promise<Listing> {
  const commit = await commitOf(folder, revision);
  if (!commit) {
    const message = `--rev ${revision} is not a commit of a repository at ${folder}. Give a branch, a tag or a hash.`;
    throw new MusterError('invalid_input', message);
  }

  const entries: Entry[] = [];
  const blobs: { path: string; mode: string; id: string; bytes: number }[] = [];
  const tree = await gitList(folder, ['ls-tree', '-rz', '--long', commit]);
  for (const { path, words } of tree.map(parseListing)) {
    const [mode = '', type, id = '', size] = words;
    const bytes = Number(size);
    if (type === 'commit') entries.push(omit(`${path}/`, 'a submodule, which --rev does not enter'));
    else if (Number.isNaN(bytes)) throw missing(path);
    else if (bytes > LIMITS.sourceFileBytes) entries.push(omit(path, AS_TOO_LARGE));
    else blobs.push({ path, mode, id, bytes });
  }
  requireWithinLimits(blobs);

  const spool = new Spool();
  const input = blobs.map(({ id }) => `${id}\n`).join('');
  await git(folder, ['cat-file', '--batch', '--buffer'], { input, outputTo: spool.descriptor });
  let end = 0;
  for (const { path, mode, id, bytes } of blobs) {
    const start = end + `${id} blob ${bytes}\n`.length;
    end = start + bytes + 1;
    const read = (): Buffer => spool.read(start, bytes);
    entries.push(
      mode === LINK_MODE
        ? { kind: 'link', path, target: read().toString() }
        : { kind: 'file', path, bytes, executable: mode === '100755', tracked: true, read },
    );
  }
  return { entries, commit };
}

function missing(path: string): MusterError {
  return new MusterError(
    'invalid_input',
    `This clone lacks ${path} at that revision. Check it out once, to fetch it.`,
  );
}
