import { z } from 'zod';
import type { TaskView } from '../../api/schemas/task.js';
import { MusterError } from '../../errors.js';
import { taskInput, tool } from '../tool.js';
import { verdictOf, verdictSchema } from '../verdict.js';

export const DOWNLOAD = { name: 'download_package', title: 'Download the package' } as const;

export const packageOutput = verdictSchema.extend({ sha256: z.string(), next: z.string() });

export function packageOf({ status, result, package: released }: TaskView): { url: string; sha256: string } {
  if (released) return { url: released.url, sha256: released.sha256 };
  const reason = result ? 'it completed without files' : `it is ${status}`;
  throw new MusterError('wrong_state', `The task has no package: ${reason}.`);
}

export const linkPackage = tool({
  ...DOWNLOAD,
  description:
    "A link to a completed task's ZIP of files and evidence. The link needs no key and expires, so share it only with the user, and call again for a fresh one.",
  effect: 'reads',
  input: taskInput,
  output: packageOutput.extend({ url: z.string() }),
  async run({ task_id }, { api, signal }) {
    const task = await api.getTask(task_id, { signal });
    const next = 'Fetch the url, and check its SHA-256. "muster apply FILE" takes it into a project.';
    return { ...verdictOf(task), ...packageOf(task), next };
  },
});
