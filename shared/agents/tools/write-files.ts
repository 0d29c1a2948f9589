import { z } from 'zod';
import { storeFile } from '../../workspace/files.js';
import type { AgentContext } from '../context.js';
import { encodeFile, PLAIN_UTF8, unencodable, withLineEndsOf, type TextStyle } from '../../text-file.js';
import { pathArgument, quoted, requireFile, requireText, writing } from './paths.js';
import { builtInTool, ToolError, type ToolResult } from './tool.js';
import { WriteRules } from './write-rules.js';

async function requireWritable(context: AgentContext, path: string, bytes?: number): Promise<void> {
  const objection = await new WriteRules(context, path).objectionTo(path, bytes);
  if (objection) throw new ToolError(objection);
}

async function write(
  context: AgentContext,
  path: string,
  text: string,
  style: TextStyle,
): Promise<ToolResult> {
  const foreign = unencodable(text, style);
  if (foreign)
    throw new ToolError(
      `${path} is in an 8-bit encoding, which cannot hold ${quoted(foreign)}. Use an escape.`,
    );
  const bytes = encodeFile(text, style);
  await requireWritable(context, path, bytes.length);
  const file = await storeFile(context.execution.contents, bytes, context.copy.files.get(path)?.executable);
  return { text: `Wrote ${path} (${bytes.length} bytes).`, changes: [{ path, file }], touched: [path] };
}

const withLf = (text: string): string => text.replaceAll('\r\n', '\n');

/** Turns a position in `withLf(text)` into one in `text`. */
function positionIn(text: string, position: number): number {
  let shifted = position;
  for (const { index } of text.matchAll(/\r\n/g)) {
    if (index >= shifted) break;
    shifted += 1;
  }
  return shifted;
}

export const writingTools = [
  builtInTool({
    name: 'write_file',
    isSelfContained: true,
    parameters: z.object({ path: pathArgument, content: z.string() }),
    targets: writing,
    async run({ path, content }, context) {
      if (!context.copy.files.has(path)) return write(context, path, content, PLAIN_UTF8);
      const old = await requireText(context.copy, path);
      return write(context, path, withLineEndsOf(old.text, content), old);
    },
  }),

  builtInTool({
    name: 'edit_file',
    isSelfContained: true,
    parameters: z.object({ path: pathArgument, old_text: z.string().min(1), new_text: z.string() }),
    targets: writing,
    async run({ path, old_text, new_text }, context) {
      const file = await requireText(context.copy, path);
      const wanted = withLf(old_text);
      const [before = '', ...after] = withLf(file.text).split(wanted);
      if (after.length === 0)
        throw new ToolError(`old_text does not occur in ${path}. Read the file and copy it exactly.`);
      if (after.length > 1)
        throw new ToolError(
          `old_text occurs ${after.length} times in ${path}. Include more of its surroundings.`,
        );

      // Only the match is replaced, so that a file with mixed line ends keeps the others.
      const start = positionIn(file.text, before.length);
      const end = positionIn(file.text, before.length + wanted.length);
      const replacement = withLineEndsOf(
        wanted.includes('\n') ? file.text.slice(start, end) : file.text,
        new_text,
      );
      return write(context, path, file.text.slice(0, start) + replacement + file.text.slice(end), file);
    },
  }),

  builtInTool({
    name: 'delete_file',
    isSelfContained: true,
    parameters: z.object({ path: pathArgument }),
    targets: writing,
    async run({ path }, context) {
      requireFile(context.copy, path);
      await requireWritable(context, path);
      return { text: `Deleted ${path}.`, changes: [{ path, file: null }], touched: [path] };
    },
  }),
];
