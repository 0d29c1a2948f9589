/** The tools that measure code. Their parsers take a while to load, so each is imported when first called. */
import { z } from 'zod';
import { pathArgument, selectFiles } from './paths.js';
import { builtInTool } from './tool.js';

export const analysisTools = [
  builtInTool({
    name: 'find_smells',
    isSelfContained: true,
    needs: 'linters',
    parameters: z.object({ path: pathArgument.optional() }),
    async run({ path }, context) {
      const { describeSmells } = await import('../smells.js');
      return { text: await describeSmells(context, selectFiles(context, path)) };
    },
  }),

  builtInTool({
    name: 'show_impact',
    isSelfContained: true,
    parameters: z.object({ path: pathArgument }),
    async run({ path }, context) {
      const { describeImpact } = await import('../smells.js');
      return { text: await describeImpact(context, selectFiles(context, path)) };
    },
  }),

  builtInTool({
    name: 'find_updates',
    parameters: z.object({ names: z.array(z.string()).optional(), path: pathArgument.optional() }),
    async run({ names = [], path }, context) {
      const { describeUpdates } = await import('../updates.js');
      return { text: await describeUpdates(context, selectFiles(context, path), names) };
    },
  }),
];
