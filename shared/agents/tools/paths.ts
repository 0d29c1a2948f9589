/** The arguments that name files. */
import picomatch from 'picomatch';
import { z } from 'zod';
import { excerpt } from '../../domain/stored-text.js';
import type { FileVersion } from '../../workspace/files.js';
import type { WorkingCopy } from '../../workspace/working-copy.js';
import type { AgentContext } from '../context.js';
import { decodeFile, type TextFile } from '../../text-file.js';
import { filesWhere, type Files } from '../texts.js';
import { ToolError, type Target } from './tool.js';

/** Each wildcard multiplies the time that a glob can take to match. */
const MAX_WILDCARDS = 4;

/** Models often write `./a.js` for `a.js`. */
export const pathArgument = z.string().overwrite((path) => path.replace(/^(\.\/)+/, ''));

export const quoted = (text: string): string => JSON.stringify(excerpt(text, 200));

export const reading = ({ path }: { path: string }): Target[] => [{ path, access: 'read' }];
export const writing = ({ path }: { path: string }): Target[] => [{ path, access: 'write' }];

/** The files that an agent may know of: those that it sees, and those that a person could let it see. */
export function knownPaths({ copy, permissions }: AgentContext): string[] {
  const onRequest = copy.hiddenPaths.filter((path) => permissions.ofPath(path, 'read').effect === 'ask');
  return [...copy.files.keys(), ...onRequest];
}

export function requireFile(copy: WorkingCopy, path: string): FileVersion {
  const file = copy.files.get(path);
  if (!file) throw new ToolError(`There is no file ${quoted(path)}.`);
  return file;
}

export async function requireText(copy: WorkingCopy, path: string): Promise<TextFile> {
  const file = requireFile(copy, path);
  const decoded = decodeFile(await copy.readBytes(file));
  if (!decoded)
    throw new ToolError(`${path} is binary (${file.bytes} bytes), so it cannot be read or edited.`);
  return decoded;
}

/** The files that a file's path, a folder or a glob stands for. A glob with no slash matches at any depth. */
export function selectFiles(context: AgentContext, filter = ''): Files {
  if (/^[./]?$/.test(filter)) return [...context.copy.files];
  const name = filter.replace(/\/$/, '');
  const named = filesWhere(context, (path) => path === name || path.startsWith(`${name}/`));
  if (named.length > 0) return named;

  if (name.length > 200 || (name.match(/\*+|\{/g)?.length ?? 0) > MAX_WILDCARDS || /[()]/.test(name))
    throw new ToolError(`Give a simpler path than ${quoted(filter)}, such as src or src/**/*.ts.`);
  const matches = picomatch(name, { dot: true, basename: !name.includes('/') });
  const matched = filesWhere(context, (path) => matches(path));
  if (matched.length === 0) throw new ToolError(`No file matches the path ${quoted(filter)}.`);
  return matched;
}
