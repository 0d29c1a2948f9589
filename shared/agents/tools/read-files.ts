import { z } from 'zod';
import { outlineOf } from '../../analysis/outline.js';
import { cutMiddle } from '../shrink.js';
import { linesOf } from '../../text-file.js';
import { knownPaths, pathArgument, reading, requireText } from './paths.js';
import { builtInTool, ToolError } from './tool.js';

const MAX_LISTED = 400;
const MAX_READ_CHARACTERS = 30_000;

export const readingTools = [
  builtInTool({
    name: 'list_files',
    isSelfContained: true,
    parameters: z.object({ folder: pathArgument.optional() }),
    run({ folder = '' }, context) {
      const prefix = /^[./]?$/.test(folder) ? '' : folder.replace(/\/?$/, '/');
      const paths = knownPaths(context).filter((path) => path.startsWith(prefix));
      return { text: outlineOf(paths, MAX_LISTED, prefix) || 'No files.' };
    },
  }),

  builtInTool({
    name: 'read_file',
    isSelfContained: true,
    parameters: z.object({
      path: pathArgument,
      from_line: z.number().optional(),
      to_line: z.number().optional(),
    }),
    targets: reading,
    async run({ path, from_line = 1, to_line = Infinity }, { copy, phrase }) {
      const { text } = await requireText(copy, path);
      const lines = linesOf(text);
      // Models often count from 0.
      const first = Math.max(1, Math.floor(from_line));
      if (first > lines.length || to_line < first)
        throw new ToolError(
          `Give a from_line from 1 to ${lines.length}, and a to_line that is not before it.`,
        );

      let room = MAX_READ_CHARACTERS;
      const shown = lines
        .slice(first - 1, to_line)
        .filter((line, index) => (room -= line.length + 1) >= 0 || index === 0);
      const part = cutMiddle(shown.join('\n'), MAX_READ_CHARACTERS);
      const range = { first, last: first + shown.length - 1, count: lines.length };
      return {
        text:
          shown.length === lines.length
            ? part || phrase('file_empty')
            : `${part}\n${phrase('lines_shown', range)}`,
        touched: [path],
      };
    },
  }),
];
