/** Reading a working copy's files as text, without holding more of them than is needed. */
import type { Source } from '../analysis/source.js';
import { visitFiles, type FileVersion } from '../workspace/files.js';
import type { AgentContext } from './context.js';
import { decodeFile } from '../text-file.js';

export type Files = readonly (readonly [string, FileVersion])[];

/** The text, or for a binary file a phrase that says so. */
export async function showFile({ copy, phrase }: AgentContext, file: FileVersion): Promise<string> {
  return decodeFile(await copy.readBytes(file))?.text ?? phrase('file_binary', { bytes: file.bytes });
}

export function filesWhere({ copy }: AgentContext, isWanted: (path: string) => boolean): Files {
  return [...copy.files].filter(([path]) => isWanted(path));
}

/** Visits each file that is not binary, in no order. */
export function visitTexts(
  { execution }: AgentContext,
  files: Files,
  visit: (source: Source) => void,
): Promise<void> {
  return visitFiles(execution.contents, files, ({ path, bytes }) => {
    execution.signal.throwIfAborted();
    const text = decodeFile(bytes)?.text;
    if (text !== undefined) visit({ path, text });
  });
}

/** In the order of their paths. The caller keeps their number small. */
export async function readTexts(context: AgentContext, files: Files): Promise<Source[]> {
  const sources: Source[] = [];
  await visitTexts(context, files, (source) => sources.push(source));
  return sources.sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** Those of the files that fit in `maxBytes`, the first having first claim. */
export function fitting(files: Files, maxBytes: number): Files {
  let room = maxBytes;
  return files.filter(([, { bytes }]) => bytes <= room && (room -= bytes) >= 0);
}
