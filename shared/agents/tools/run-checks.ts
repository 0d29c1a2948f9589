import { z } from 'zod';
import { kindOfFile } from '../../domain/paths.js';
import { hasCode } from '../../errors.js';
import { changedPaths } from '../../workspace/workspace.js';
import type { AgentContext } from '../context.js';
import { describeRuns, runProjectChecks, suppliedVersions } from '../project-checks.js';
import { builtInTool, ToolError, type ToolResult } from './tool.js';

async function run(context: AgentContext): Promise<ToolResult> {
  const { copy, phrase } = context;
  const { runs, changes } = await runProjectChecks(context);
  if (runs.length > 0) return { text: describeRuns(context, runs), changes };

  const changed = changedPaths(await suppliedVersions(context), copy.files);
  const isDocuments = changed.length > 0 && changed.every((path) => kindOfFile(path) !== 'code');
  if (isDocuments) return { text: phrase('no_checks_needed') };
  throw new ToolError(phrase('no_checks'));
}

export const runChecks = builtInTool({
  name: 'run_checks',
  isSelfContained: true,
  needs: 'sandbox',
  parameters: z.object({}),
  run: (_, context) =>
    run(context).catch((error: unknown) => {
      throw hasCode(error, 'sandbox_unavailable', 'invalid_input') ? new ToolError(error.message) : error;
    }),
});
