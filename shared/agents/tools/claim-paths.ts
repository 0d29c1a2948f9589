import { z } from 'zod';
import { patternsSchema } from '../../domain/path-patterns.js';
import { isWorker } from '../../domain/subtask.js';
import { builtInTool, ToolError } from './tool.js';

export const claimPaths = builtInTool({
  name: 'claim_paths',
  parameters: z.object({ patterns: patternsSchema.min(1) }),
  run({ patterns }, { execution, phrase }) {
    if (!isWorker(execution.dispatch)) throw new ToolError('Only a subtask of the plan can claim paths.');
    return { text: phrase('request_made'), request: { type: 'claim', patterns } };
  },
});
