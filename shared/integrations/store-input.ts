/** Stores what an adapter read as a task's own files. */
import { forEachAtOnce } from '../concurrency.js';
import type { Contents } from '../core/contents.js';
import { LIMITS } from '../domain/limits.js';
import { PathSet } from '../domain/paths.js';
import { sha256 } from '../hash.js';
import { saveWorkspace, type RecordedChange } from '../workspace/workspace.js';
import type { Input, InputFile } from './adapter.js';
import type { StoredInput } from './desk.js';
import { AdapterError } from './errors.js';

/** A blob for each file would cost as many requests, now and at every check. */
const PACK_BYTES = 4 * 1024 * 1024;
const PACKS_AT_ONCE = 8;
const USE_A_CLONE = 'Clone it, and give the folder with `muster run --repo`.';

function checkFiles(files: readonly InputFile[]): void {
  const paths = new PathSet();
  const bytes = files.reduce((sum, { content }) => sum + content.length, 0);
  const tooLarge = files.find(({ content }) => content.length > LIMITS.sourceFileBytes);
  const problem =
    files.length > LIMITS.sourceFiles || bytes > LIMITS.sourceBytes
      ? `it has more than ${LIMITS.sourceFiles} files or ${LIMITS.sourceBytes} bytes`
      : tooLarge
        ? `${JSON.stringify(tooLarge.path)} has more than ${LIMITS.sourceFileBytes} bytes`
        : files.map(({ path }) => paths.add(path)).find(Boolean);
  if (problem) throw new AdapterError(`The input cannot be used: ${problem}.`, { remedy: USE_A_CLONE });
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
  checkFiles(files);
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
  { goal, text, files, commit }: Input,
  redact: (text: string) => string,
): Promise<StoredInput> {
  return {
    goal: goal ? redact(goal) : null,
    text: text ? redact(text) : null,
    workspace: files ? await storeFiles(contents, files) : null,
    commit: commit ?? null,
  };
}
