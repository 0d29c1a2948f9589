import { posix } from 'node:path';
import type { Step } from './plan.js';
import type { Project } from './project.js';
import { declaresNodeTests, isNamedAsTest } from './test-files.js';
import { isManifest } from './test-settings.js';

const FIXTURE = /(^|\/)_*fixtures?_*\//;

/**
 * The supplied test files that a check must be seen to run. A user who picks some tests, in the command
 * or in a supplied script, is taken at their word; a `test` script that an agent wrote gets no such choice.
 */
export function requiredTests(
  steps: readonly Step[],
  project: Project,
  supplied: readonly string[] = project.ownPaths.filter((path) => !isManifest(path)),
): string[] {
  const present = supplied.filter((path) => project.has(path) && !FIXTURE.test(path));
  const nodeTests = present.filter((path) => declaresNodeTests(project, path));

  const agentChose = steps.some(({ via }) =>
    via.some(({ manifest, script }) => script === 'test' && !supplied.includes(manifest)),
  );
  if (agentChose) {
    // A test that is a plain script leaves no report, so it is enough that a step runs it.
    const scripts = steps.flatMap((step) =>
      step.kind === 'node' ? [posix.join(step.cwd, step.command.operands[0] ?? '')] : [],
    );
    const others = present.filter((path) => isNamedAsTest(path) && !scripts.includes(path));
    return [...new Set([...nodeTests, ...others])];
  }

  const wholeFolders = steps
    .filter((step) => step.kind === 'node' && step.command.isTest && step.command.operands.length === 0)
    .map(({ cwd }) => (cwd === '.' ? '' : `${cwd}/`));
  return nodeTests.filter((path) => wholeFolders.some((folder) => path.startsWith(folder)));
}
