import type { AgentContext } from '../agents/context.js';
import { suppliedVersions } from '../agents/project-checks.js';
import type { FileContent } from '../ports/checks.js';
import { loadFiles } from '../workspace/files.js';
import { changedPaths, checkOut, type Checkout } from '../workspace/workspace.js';

/** The files before and after the work. Those that did not change are held once. */
export interface ChangedFiles {
  readonly before: readonly FileContent[];
  readonly after: readonly FileContent[];
  /** The paths that were added, changed or deleted. */
  readonly paths: ReadonlySet<string>;
}

async function changeSince(
  { execution, copy }: AgentContext,
  start: Checkout['files'],
  after: readonly FileContent[],
): Promise<ChangedFiles> {
  const paths = new Set(changedPaths(start, copy.files));
  const originals = await loadFiles(
    execution.contents,
    [...start].filter(([path]) => paths.has(path)),
  );
  return { before: [...after.filter(({ path }) => !paths.has(path)), ...originals], after, paths };
}

export async function loadChange(context: AgentContext): Promise<ChangedFiles> {
  const after = await loadFiles(context.execution.contents, context.copy.files);
  return changeSince(context, await suppliedVersions(context), after);
}

/** The part of a change that a revision made. Undefined if there is no earlier work. */
export async function loadRevision(
  context: AgentContext,
  { after }: ChangedFiles,
): Promise<ChangedFiles | undefined> {
  const { contents, dispatch } = context.execution;
  if (!dispatch.earlier?.workspace) return undefined;
  return changeSince(context, (await checkOut(contents, [dispatch.earlier.workspace])).files, after);
}
