import type { Contents } from '../core/contents.js';
import type { FileVersion, RecordedChange } from './workspace.js';

type History = ReadonlyMap<string, RecordedChange>;

interface Merged {
  readonly file: FileVersion | null;
  readonly conflicted: boolean;
}

/** A three-way merge takes quadratic time at worst. Longer files that both sides changed count as conflicts. */
const MAX_MERGE_LINES = 5_000;

function lineageOf(history: History, id: string): Set<string> {
  const lineage = new Set([id]);
  for (const ancestor of lineage) {
    for (const replaced of history.get(ancestor)?.replaces ?? []) lineage.add(replaced);
  }
  return lineage;
}

/** Merges the latest of these changes to one path, each against what it has in common with those before it. */
export async function mergeVersions(
  contents: Contents,
  history: History,
  ids: readonly string[],
): Promise<Merged & { origins: string[] }> {
  const replaced = new Set(ids.flatMap((id) => history.get(id)?.replaces ?? []));
  const origins = ids.filter((id) => !replaced.has(id)).sort();
  const [first, ...others] = origins;
  let merged: Merged = { file: history.get(first ?? '')?.file ?? null, conflicted: false };
  if (first === undefined || others.length === 0) return { ...merged, origins };

  const included = lineageOf(history, first);
  for (const id of others) {
    const lineage = [...lineageOf(history, id)];
    const base = await mergeVersions(
      contents,
      history,
      lineage.filter((ancestor) => included.has(ancestor)),
    );
    const next = await mergeTwo(contents, merged.file, base.file, history.get(id)?.file ?? null);
    merged = { file: next.file, conflicted: merged.conflicted || next.conflicted };
    for (const ancestor of lineage) included.add(ancestor);
  }
  return { ...merged, origins };
}

async function mergeTwo(
  contents: Contents,
  ours: FileVersion | null,
  base: FileVersion | null,
  theirs: FileVersion | null,
): Promise<Merged> {
  if (ours?.hash === theirs?.hash || base?.hash === theirs?.hash) return { file: ours, conflicted: false };
  if (base?.hash === ours?.hash) return { file: theirs, conflicted: false };
  if (!ours || !theirs) return { file: ours ?? theirs, conflicted: true };

  const linesOf = async (file: FileVersion | null): Promise<string[]> =>
    file ? (await contents.getText({ blob: file.hash })).split('\n') : [];
  const sides = await Promise.all([linesOf(ours), linesOf(base), linesOf(theirs)]);
  if (sides.some((lines) => lines.length > MAX_MERGE_LINES)) return { file: ours, conflicted: true };

  const { merge } = await import('node-diff3');
  const { conflict, result } = merge(...sides);
  const bytes = Buffer.from(result.join('\n'));
  return { file: { ...ours, hash: await contents.put(bytes), bytes: bytes.length }, conflicted: conflict };
}
