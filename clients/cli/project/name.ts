import { realpath } from 'node:fs/promises';
import { basename } from 'node:path';
import { sha256 } from '../../../shared/hash.js';
import { tryGit } from '../git.js';

const MAX_LABEL_CHARACTERS = 100;

/** Host and path alone, so that clones over SSH and HTTPS agree, and no password is part of it. */
function placeOf(remote: string): string {
  return remote
    .trim()
    .replace(/^[\w+]+:\/\//, '')
    .replace(/^[^/]*@/, '')
    .replace(/:(\d+\/)?/, '/')
    .replace(/(\.git)?\/*$/, '')
    .toLowerCase();
}

/** The name under which tasks on one repository share their locks: by its origin, or else by where it lies. */
export async function repositoryName(path: string): Promise<string> {
  const origin = await tryGit(path, ['config', '--get', 'remote.origin.url']).catch(() => undefined);
  const place = origin?.ok ? placeOf(origin.output.toString()) : await realpath(path).catch(() => path);
  const label = basename(place)
    .replace(/[^\w.-]/g, '-')
    .slice(0, MAX_LABEL_CHARACTERS);
  return `${label}-${sha256(place).slice(0, 8)}`;
}
