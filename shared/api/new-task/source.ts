import { forEachAtOnce } from '../../concurrency.js';
import type { Contents } from '../../core/contents.js';
import { decodeText } from '../../decode-text.js';
import { LIMITS } from '../../domain/limits.js';
import { PathSet } from '../../domain/paths.js';
import { describeProblems, invalidInput, messageOf, MusterError, problemsOf } from '../../errors.js';
import { storeFile, type FileVersion } from '../../workspace/files.js';
import { saveWorkspace, type RecordedChange } from '../../workspace/workspace.js';
import type { ParsedTaskRequest } from '../schemas/task-request.js';
import type { Caller } from '../route.js';
import { indexSchema, type Source } from '../schemas/source.js';

export const BLOBS_AT_ONCE = 32;
const MAX_INDEX_BYTES = 8 * 1024 * 1024;
/** Each is looked up while the request waits. */
const MAX_SOURCE_BLOBS = 10_000;

type Listed = RecordedChange & { readonly file: FileVersion };

const refusal = (message: string): MusterError => invalidInput([{ field: 'source', message }]);

/** Also keeps the blob from being collected before the task refers to it. */
async function sizeOfUpload(sha256: string, contents: Contents, { ports }: Caller): Promise<number> {
  const bytes = await ports.blobs.refresh(contents.keyOf(sha256));
  if (bytes === undefined) throw refusal(`the blob ${sha256} is missing; upload it through POST /uploads`);
  return bytes;
}

async function readIndex(sha256: string, contents: Contents, caller: Caller): Promise<Listed[]> {
  if ((await sizeOfUpload(sha256, contents, caller)) > MAX_INDEX_BYTES)
    throw refusal(`the index ${sha256} has more than ${MAX_INDEX_BYTES} bytes`);
  const bytes = await contents.get(sha256);
  let json: unknown;
  try {
    json = JSON.parse(decodeText(bytes, 'It'));
  } catch (error) {
    throw refusal(`the index ${sha256} is not JSON: ${messageOf(error)}`);
  }
  const { data, error } = indexSchema.safeParse(json);
  if (error) throw refusal(`the index ${sha256} is not valid: ${describeProblems(problemsOf(error))}`);
  return data.files.map(({ path, sha256: hash, pack, ...file }) => ({
    path,
    file: { hash, ...file, pack: pack && { hash: pack.sha256, offset: pack.offset } },
    replaces: [],
  }));
}

/** Checks a source, and resolves to its workspace. Each index is a parent of that, so one that is unchanged is stored once. */
export async function storeSource({ indexes }: Source, caller: Caller): Promise<string> {
  const contents = caller.tasks.contents.of(caller.project);
  const paths = new PathSet();
  const parts: Listed[][] = [];
  /** For each blob, the last file in it, and where that ends. */
  const extents = new Map<string, { path: string; end: number }>();
  const totals = { files: 0, bytes: 0 };

  for (const index of indexes) {
    const changes = await readIndex(index, contents, caller);
    for (const { path, file } of changes) {
      const problem = paths.add(path);
      if (problem) throw refusal(problem);
      const [blob, end] = [file.pack?.hash ?? file.hash, (file.pack?.offset ?? 0) + file.bytes];
      if (end >= (extents.get(blob)?.end ?? 0)) extents.set(blob, { path, end });
      totals.files += 1;
      totals.bytes += file.bytes;
    }
    if (
      totals.files > LIMITS.sourceFiles ||
      totals.bytes > LIMITS.sourceBytes ||
      extents.size > MAX_SOURCE_BLOBS
    ) {
      const limits = `${LIMITS.sourceFiles} files and ${LIMITS.sourceBytes} bytes, in ${MAX_SOURCE_BLOBS} blobs`;
      throw new MusterError(
        'too_large',
        `A source may have at most ${limits}. Leave some out, or give a subfolder.`,
      );
    }
    parts.push(changes);
  }

  let stored = 0;
  await forEachAtOnce(extents, BLOBS_AT_ONCE, async ([blob, { path, end }]) => {
    const bytes = await sizeOfUpload(blob, contents, caller);
    if (end > bytes) throw refusal(`${JSON.stringify(path)} ends at byte ${end}, but its blob has ${bytes}`);
    // Whoever reads the files holds their blobs whole.
    if ((stored += bytes) > LIMITS.sourceBytes)
      throw new MusterError(
        'too_large',
        `A source's blobs may have at most ${LIMITS.sourceBytes} bytes in all.`,
      );
  });
  const parents: string[] = [];
  for (const changes of parts) parents.push(await saveWorkspace(contents, { parents: [], changes }));
  return saveWorkspace(contents, { parents, changes: [], indexes });
}

/** For files that came in the request itself. Resolves to their workspace, if there are any. */
export async function storeFiles(
  files: NonNullable<ParsedTaskRequest['files']>,
  { tasks, project }: Caller,
): Promise<string | null> {
  if (files.length === 0) return null;
  const contents = tasks.contents.of(project);
  const changes: RecordedChange[] = [];
  await forEachAtOnce(files.entries(), BLOBS_AT_ONCE, async ([index, { path, content, executable }]) => {
    changes[index] = {
      path,
      file: await storeFile(contents, Buffer.from(content), executable),
      replaces: [],
    };
  });
  return saveWorkspace(contents, { parents: [], changes });
}
