/** The files of a commit, as git names them. */
import { createHash } from 'node:crypto';
import { AdapterError } from '../adapter.js';
import type { Repository } from './client.js';

export const MODES = { file: '100644', executable: '100755' } as const;

export interface Entry {
  readonly sha: string;
  readonly mode: string;
}

/** Every entry but the folders, by path. */
export type Tree = ReadonlyMap<string, Entry>;

export function blobIdOf(content: Uint8Array): string {
  return createHash('sha1').update(`blob ${content.length}\0`).update(content).digest('hex');
}

/** False for a link or a submodule. */
export function isFile({ mode }: Entry): boolean {
  return mode.startsWith('100');
}

export async function readTree({ github, at, fullName }: Repository, tree_sha: string): Promise<Tree> {
  const { data } = await github.request('GET /repos/{owner}/{repo}/git/trees/{tree_sha}', {
    ...at,
    tree_sha,
    recursive: '1',
  });
  if (data.truncated)
    throw new AdapterError(`${fullName} has more files than GitHub will list.`, {
      remedy: 'Work on a clone, with `muster run --repo` and `muster apply`.',
    });
  return new Map(
    data.tree.filter(({ type }) => type !== 'tree').map(({ path, sha, mode }) => [path, { sha, mode }]),
  );
}
