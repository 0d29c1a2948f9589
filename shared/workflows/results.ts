import { forEachAtOnce } from '../concurrency.js';
import type { Contents } from '../core/contents.js';
import type { StoredText } from '../domain/stored-text.js';

const READ_AT_ONCE = 32;

/** The same subtasks, with their outputs as text. */
export async function readResults<Result extends { readonly output: StoredText }>(
  results: readonly Result[],
  contents: Contents,
): Promise<(Omit<Result, 'output'> & { output: string })[]> {
  const read: (Omit<Result, 'output'> & { output: string })[] = [];
  await forEachAtOnce(results.entries(), READ_AT_ONCE, async ([index, result]) => {
    read[index] = { ...result, output: await contents.getText(result.output) };
  });
  return read;
}
