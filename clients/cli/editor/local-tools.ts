/** The two tools that differ by stdio, where the user's files are at hand. */
import { lstatSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { z } from 'zod';
import { quote } from '../../../shared/checks/shell.js';
import { standingSchema } from '../../../shared/editor/standing.js';
import { taskInput, tool, type Call, type Tool } from '../../../shared/editor/tool.js';
import { DOWNLOAD, packageOf, packageOutput } from '../../../shared/editor/tools/package.js';
import { submission, submit, SUBMIT } from '../../../shared/editor/tools/start.js';
import { verdictOf } from '../../../shared/editor/verdict.js';
import { MusterError } from '../../../shared/errors.js';
import type { MusterClient } from '../../sdk/index.js';
import { reasonOf } from '../input/files.js';
import { someOf } from '../output/format.js';
import { within } from './root.js';

export function submitFolder(root: string): Tool<MusterClient> {
  return tool({
    ...SUBMIT,
    input: submission.extend({
      folder: z
        .string()
        .min(1)
        .optional()
        .describe(
          `A project to work on: "." or a folder under ${root}. A copy is sent, without ignored files or secrets.`,
        ),
    }),
    output: standingSchema.extend({
      notices: z.array(z.string()).describe('What was left out of the folder, and why.'),
    }),
    async run({ folder, ...request }, call: Call<MusterClient>) {
      if (folder === undefined) return { ...(await submit(request, call)), notices: [] };
      const path = within(root, folder);
      const { readProject, sendProject } = await import('../project/project.js');
      const { repositoryName } = await import('../project/name.js');
      const project = await readProject(path);
      await call.report(1, `Sending ${project.files.length} files`);
      const source = await sendProject(call.api, project, call.signal);
      const parameters = { repository: await repositoryName(path) };
      return {
        ...(await submit({ ...request, source, parameters }, call)),
        notices: [...project.notices].map(([notice, paths]) => `${notice}: ${someOf([...paths])}`),
      };
    },
  });
}

/** Finding the same bytes there counts as success, so that the call is safe to repeat. */
function saveNew(path: string, zip: Uint8Array): void {
  const existing = lstatSync(path, { throwIfNoEntry: false });
  if (existing?.isFile() && existing.size === zip.length && readFileSync(path).equals(zip)) return;
  try {
    writeFileSync(path, zip, { flag: 'wx' });
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code === 'EEXIST')
      throw new MusterError('invalid_input', `${path} exists, and was left as it is. Give another path.`);
    rmSync(path, { force: true });
    throw new MusterError('unavailable', `Cannot write ${path}: ${reasonOf(cause)}.`, { cause });
  }
}

export function savePackage(root: string): Tool<MusterClient> {
  return tool({
    ...DOWNLOAD,
    description:
      "Save a completed task's ZIP of files and evidence, after checking its SHA-256. It overwrites nothing and unpacks nothing.",
    effect: 'saves',
    input: taskInput.extend({
      path: z
        .string()
        .regex(/\.zip$/, 'must end in .zip')
        .optional()
        .describe(`In a folder that exists, under ${root}. Default: the task's id and .zip.`),
    }),
    output: packageOutput.extend({ path: z.string(), bytes: z.int() }),
    async run({ task_id, path: given = `${task_id}.zip` }, { api, signal }: Call<MusterClient>) {
      const path = join(within(root, dirname(given)), basename(given));
      const task = await api.getTask(task_id, { signal });
      const { sha256 } = packageOf(task);
      const zip = await api.downloadPackage(task_id, { signal });
      saveNew(path, zip);
      const next = `If the user wants it in the project: muster apply ${quote(path)}`;
      return { ...verdictOf(task), path, bytes: zip.length, sha256, next };
    },
  });
}
