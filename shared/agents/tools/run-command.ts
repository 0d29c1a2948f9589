import { z } from 'zod';
import { checkSchema } from '../../domain/checks.js';
import { loadFiles } from '../../workspace/files.js';
import { execute, keepFiles } from './commands.js';
import { builtInTool, ToolError } from './tool.js';

export const runCommand = builtInTool({
  name: 'run_command',
  isSelfContained: true,
  needs: 'sandbox',
  parameters: z.object({
    command: z.string(),
    timeout_seconds: z.number().optional(),
  }),
  async run({ command, timeout_seconds }, context) {
    const { execution, copy, phrase } = context;
    const check = checkSchema.safeParse({
      name: 'command',
      command: ['sh', '-c', command],
      timeout_seconds,
    }).data;
    if (!check || !/^[^\0]+$/.test(command.trim()))
      throw new ToolError('Give a command of 1 to 4096 characters, and a timeout_seconds from 1 to 600.');

    const { result, produced } = await execute(
      context,
      check,
      await loadFiles(execution.contents, copy.files),
    );
    const { changes, remarks, denial } = await keepFiles(context, produced);

    const { exit_code, output, reason, passed } = result;
    const ending =
      exit_code === null || (exit_code === 0 && !passed)
        ? phrase('command_stopped', { command, output, reason: reason ?? '' })
        : phrase('command_ran', { command, output, code: exit_code });
    return {
      text: [ending.trimEnd(), ...remarks].join('\n\n'),
      changes,
      denial,
      touched: changes.map(({ path }) => path),
    };
  },
});
