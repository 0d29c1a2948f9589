/** Makes the commit of a change, on top of the very files that were checked. */
import { isUtf8 } from 'node:buffer';
import { AdapterError, type FileChange, type Publication } from '../adapter.js';
import type { Repository } from './client.js';
import { blobIdOf, MODES, readTree, type Tree } from './tree.js';

/** GitHub times out on a large tree, so one is built in parts. Text goes inline, to spare a write for each file. */
const ENTRIES_AT_ONCE = 100;
const INLINE_BYTES_AT_ONCE = 1_000_000;
const MAX_INLINE_BYTES = 200_000;
const MAX_PATHS_NAMED = 5;

type Mode = (typeof MODES)[keyof typeof MODES];
type Work = Pick<Publication, 'change' | 'step'>;

/** The gate's evidence is for the files that the task was given. It says nothing of a commit that has others. */
async function requireSameFiles({ change }: Work, base: Tree): Promise<void> {
  const differing = change.files
    .filter(({ path, before }) => !before && base.has(path))
    .map(({ path }) => path);
  await change.eachGiven(({ path, content }) => {
    if (base.get(path)?.sha !== blobIdOf(content)) differing.push(path);
  });
  if (differing.length > 0)
    throw new AdapterError(
      `The files that were checked are not those of the commit ${change.commit ?? ''}. ${differing.length} differ: ${differing.sort().slice(0, MAX_PATHS_NAMED).join(', ')}.`,
      {
        remedy: "Use `muster apply`, or run the task again on the repository's top folder, with --rev HEAD.",
      },
    );
}

/** A folder on Windows has no modes, so the commit's stands unless the task changed it. */
function modeOf({ path, before, after }: FileChange, base: Tree): Mode {
  const isKept = before && (after?.executable ?? before.executable) === before.executable;
  return (isKept ? base.get(path)?.mode === MODES.executable : after?.executable)
    ? MODES.executable
    : MODES.file;
}

/** Deletions come first, since a file may have become a folder. */
function batchesOf(changes: readonly FileChange[]): FileChange[][] {
  const batches: FileChange[][] = [];
  let bytes = Infinity;
  for (const change of [...changes.filter(({ after }) => !after), ...changes.filter(({ after }) => after)]) {
    const size = Math.min(change.after?.bytes ?? 0, MAX_INLINE_BYTES);
    if (bytes + size > INLINE_BYTES_AT_ONCE || batches.at(-1)?.length === ENTRIES_AT_ONCE) {
      batches.push([]);
      bytes = 0;
    }
    batches.at(-1)?.push(change);
    bytes += size;
  }
  return batches;
}

async function sourceOf(
  { github, at }: Repository,
  { after }: FileChange,
  { step }: Work,
): Promise<{ sha: string | null } | { content: string }> {
  if (!after) return { sha: null };
  const bytes = Buffer.from(await after.read());
  if (bytes.length > 0 && bytes.length <= MAX_INLINE_BYTES && isUtf8(bytes) && !bytes.includes(0))
    return { content: bytes.toString() };
  return step(`blob ${blobIdOf(bytes)}`, async () => {
    const blob = { ...at, content: bytes.toString('base64'), encoding: 'base64' };
    return { sha: (await github.request('POST /repos/{owner}/{repo}/git/blobs', blob)).data.sha };
  });
}

async function requireWritten({ change }: Work, tree: Tree): Promise<void> {
  for (const { path, after } of change.files)
    if (tree.get(path)?.sha !== (after ? blobIdOf(await after.read()) : undefined))
      throw new AdapterError(`GitHub stored ${JSON.stringify(path)} with other contents than were checked.`, {
        remedy: 'Use `muster apply`, and push the branch with git.',
      });
}

/** Resolves to the new commit's id. Objects that a crash leaves behind are on no branch, and GitHub collects them. */
export function commitChange(
  repository: Repository,
  work: Work,
  parent: string,
  message: string,
): Promise<string> {
  const { github, at } = repository;
  return work.step('commit', async () => {
    const { data } = await github.request('GET /repos/{owner}/{repo}/git/commits/{commit_sha}', {
      ...at,
      commit_sha: parent,
    });
    const base = await readTree(repository, data.tree.sha);
    await requireSameFiles(work, base);

    let tree = data.tree.sha;
    for (const [index, batch] of batchesOf(work.change.files).entries()) {
      const base_tree = tree;
      tree = await work.step(`tree ${index}`, async () => {
        const entries = [];
        for (const change of batch) {
          const source = await sourceOf(repository, change, work);
          entries.push({ path: change.path, mode: modeOf(change, base), type: 'blob' as const, ...source });
        }
        return (
          await github.request('POST /repos/{owner}/{repo}/git/trees', { ...at, base_tree, tree: entries })
        ).data.sha;
      });
    }
    await requireWritten(work, await readTree(repository, tree));
    return (
      await github.request('POST /repos/{owner}/{repo}/git/commits', {
        ...at,
        message,
        tree,
        parents: [parent],
      })
    ).data.sha;
  });
}
