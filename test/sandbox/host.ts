/** A stand-in for Muster that runs the command in its arguments as a check, so that a test can kill it. */
import { createCheckRunner } from '../../shared/sandbox/index.js';
import { sandboxSettingsSchema } from '../../shared/sandbox/settings.js';

await createCheckRunner(sandboxSettingsSchema.parse(process.env)).run(
  {
    task: { project: 'default', task_id: 'task' },
    check: { name: 'spin', command: process.argv.slice(2) },
    files: [],
  },
  new AbortController().signal,
);
