import { z } from 'zod';
import { excerpt } from '../../domain/stored-text.js';
import { messageOf } from '../../errors.js';
import { visitTexts } from '../texts.js';
import { pathArgument, selectFiles } from './paths.js';
import { builtInTool, ToolError } from './tool.js';

const MAX_MATCHES = 100;
const MAX_LINE_CHARACTERS = 200;
/** RE2's time is the text's length times the pattern's size. */
const MAX_PROGRAM_SIZE = 1_000;

type Matcher = (text: string) => boolean;

interface Match {
  readonly path: string;
  readonly line: number;
  readonly text: string;
}

/** RE2 never backtracks, so no pattern can stall the worker. */
async function compile(pattern: string): Promise<Matcher> {
  const { RE2JS } = await import('re2js');
  try {
    const expression = RE2JS.compile(pattern, RE2JS.CASE_INSENSITIVE | RE2JS.MULTILINE);
    if (expression.programSize() > MAX_PROGRAM_SIZE) throw new ToolError('it is too large');
    return (text) => expression.test(text);
  } catch (error) {
    throw new ToolError(
      `The regular expression cannot be used: ${messageOf(error)}. Look-around and back-references are not supported.`,
    );
  }
}

function containing(needle: string): Matcher {
  const lower = needle.toLowerCase();
  return (text) => text.toLowerCase().includes(lower);
}

const byPlace = (a: Match, b: Match): number =>
  a.path === b.path ? a.line - b.line : a.path < b.path ? -1 : 1;

export const searchFiles = builtInTool({
  name: 'search_files',
  isSelfContained: true,
  parameters: z.object({
    text: z.string().min(1),
    regex: z.boolean().optional(),
    path: pathArgument.optional(),
  }),
  async run({ text: wanted, regex, path: filter }, context) {
    const matches = regex ? await compile(wanted) : containing(wanted);
    // Files come in no order, so the first matches by path are kept as they go by.
    let first: Match[] = [];
    let count = 0;
    await visitTexts(context, selectFiles(context, filter), ({ path, text: raw }) => {
      const text = raw.replaceAll('\r\n', '\n');
      if (!matches(text)) return;
      const found = text.split('\n').flatMap((line, index) => (matches(line) ? [{ line, index }] : []));
      count += found.length;
      const kept = found.slice(0, MAX_MATCHES).map(({ line, index }) => ({
        path,
        line: index + 1,
        text: excerpt(line.trim(), MAX_LINE_CHARACTERS),
      }));
      first = [...first, ...kept].sort(byPlace).slice(0, MAX_MATCHES);
    });

    const lines = first.map(({ path, line, text }) => `${path}:${line}: ${text}`);
    if (count > first.length) lines.push(context.phrase('more_matches', { count: count - first.length }));
    return { text: lines.join('\n') || 'No matches.' };
  },
});
