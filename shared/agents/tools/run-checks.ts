import { z } from 'zod';
import { MusterError } from '../../errors.js';
import { loadFiles } from '../../workspace/workspace.js';
import { checksFor, describeCheck, suppliedVersions } from '../project-checks.js';
import { defineTool, ToolError } from './tool.js';

export const runChecks = defineTool({
  name: 'run_checks',
  parameters: z.object({}),
  async run(_, context) {
    const { execution, copy, phrase } = context;
    const files = await loadFiles(execution.contents, copy.files);
    const checks = checksFor(context, files);
    if (checks.length === 0) throw new ToolError(phrase('no_checks'));

    execution.yieldIfClosing();
    const supplied = [...(await suppliedVersions(context)).keys()];
    const reports: string[] = [];
    for (const check of checks) {
      const result = await context.checks
        .run({ task: execution.task, check, files, supplied }, execution.signal)
        .catch((error: unknown) => {
          throw error instanceof MusterError && error.code === 'sandbox_unavailable'
            ? new ToolError(error.message)
            : error;
        });
      reports.push(describeCheck(context, result));
    }
    return { text: reports.join('\n\n') };
  },
});
