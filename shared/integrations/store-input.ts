/** Stores what an adapter read as a task's own files. */
import { forEachAtOnce } from '../concurrency.js';
import type { Contents } from '../core/contents.js';
import { LIMITS } from '../domain/limits.js';
import { PathSet } from '../domain/paths.js';
import { excerpt } from '../domain/stored-text.js';
import { isSecretFile, isFixture } from '../gate/secret-files.js';
import { sha256 } from '../hash.js';
import { saveWorkspace, type RecordedChange } from '../workspace/workspace.js';
import type { Input, InputFile } from './adapter.js';
import type { StoredInput } from './desk.js';
import { AdapterError } from './errors.js';

/** A blob for each file would cost as many requests, now and at every check. */
const PACK_BYTES = 4 * 1024 * 1024;
const PACKS_AT_ONCE = 8;
const MAX_OMITTED_NAMED = 20;
const MAX_TEXT_CHARACTERS = 100_000;
const USE_A_CLONE = 'Clone it, and give the folder with `muster run --repo`.';

/** Leaves out what the CLI would of a folder: files that hold secrets, and those that no package could hold. */
async function usableOf(files: readonly InputFile[]): Promise<Set<InputFile>> {
  const bytes = files.reduce((sum, { content }) => sum + content.length, 0);
  if (files.length > LIMITS.sourceFiles || bytes > LIMITS.sourceBytes)
    throw new AdapterError(`It has more than ${LIMITS.sourceFiles} files or ${LIMITS.sourceBytes} bytes.`, {
      remedy: USE_A_CLONE,
    });
  const paths = new PathSet();
  const usable = new Set<InputFile>();
  for (const file of files) {
    const { path, content } = file;
    const entry = {
      path,
      bytes: content.length,
      tracked: true,
      read: () => Buffer.from(content),
    };
    const isSecret = !isFixture(entry) && (await isSecretFile(entry));
    if (!isSecret && content.length <= LIMITS.sourceFileBytes && !paths.add(path)) usable.add(file);
  }
  return usable;
}

function packsOf(files: readonly InputFile[]): InputFile[][] {
  const packs: InputFile[][] = [];
  let bytes = Infinity;
  for (const file of files) {
    if (bytes + file.content.length > PACK_BYTES) {
      packs.push([]);
      bytes = 0;
    }
    packs.at(-1)?.push(file);
    bytes += file.content.length;
  }
  return packs;
}

async function storeFiles(contents: Contents, files: readonly InputFile[]): Promise<string> {
  const changes: RecordedChange[] = [];
  await forEachAtOnce(packsOf(files), PACKS_AT_ONCE, async (members) => {
    const hash = await contents.put(Buffer.concat(members.map(({ content }) => content)));
    let offset = 0;
    for (const { path, content, executable } of members) {
      const file = { hash: sha256(content), bytes: content.length, executable, pack: { hash, offset } };
      changes.push({ path, file, replaces: [] });
      offset += content.length;
    }
  });
  return saveWorkspace(contents, {
    parents: [],
    changes: changes.sort((a, b) => (a.path < b.path ? -1 : 1)),
  });
}

export async function storeInput(
  contents: Contents,
  { goal, text = '', files, omitted = [], commit }: Input,
  redact: (text: string) => string,
): Promise<StoredInput> {
  const usable = await usableOf(files ?? []);
  const left = [...omitted, ...(files ?? []).filter((file) => !usable.has(file)).map(({ path }) => path)];
  const note =
    left.length > 0
      ? `Left out of the files (${left.length}): ${left.slice(0, MAX_OMITTED_NAMED).join(', ')}\n\n`
      : '';
  return {
    goal: goal ? redact(goal) : null,
    text: excerpt(redact(note + text).trim(), MAX_TEXT_CHARACTERS) || null,
    workspace: files ? await storeFiles(contents, [...usable]) : null,
    commit: commit ?? null,
  };
}
