import { posix } from 'node:path';
import type { Step } from './plan.js';
import type { Project } from './project.js';
import { declaresNodeTests, isNamedAsTest } from './test-files.js';
import { holdsTestSettings } from './test-settings.js';

const FIXTURE = /(^|\/)_*fixtures?_*\//;
const RUNS_NO_FILE = /^(-[cehpv]|-pe|--(check|eval|help|print|version))$/;

/** The files that hold tests, as opposed to helpers and fixtures. */
export function testFilesAmong(paths: readonly string[], project: Project): string[] {
  return paths.filter(
    (path) =>
      project.has(path) && !FIXTURE.test(path) && (declaresNodeTests(project, path) || isNamedAsTest(path)),
  );
}

/** The file that a `node` step starts with, if it runs one. */
export function scriptRunBy(step: Step): string[] {
  if (step.kind !== 'node' || step.command.flags.some(({ name }) => RUNS_NO_FILE.test(name))) return [];
  return step.command.operands.slice(0, 1).map((path) => posix.join(step.cwd, path));
}

/**
 * The supplied test files that a check must be seen to run. A user who picks some tests, in the command
 * or in a supplied script, is taken at their word; a `test` script that an agent wrote gets no such choice.
 */
export function requiredTests(
  steps: readonly Step[],
  project: Project,
  supplied: readonly string[] = project.ownPaths.filter((path) => !holdsTestSettings(path)),
): string[] {
  const present = testFilesAmong(supplied, project);
  const nodeTests = present.filter((path) => declaresNodeTests(project, path));

  const agentChose = steps.some(({ via }) =>
    via.some(({ manifest, script }) => script === 'test' && !supplied.includes(manifest)),
  );
  if (agentChose) {
    // A test that is a plain script leaves no report, so it is enough that a step runs it.
    const scripts = steps.flatMap(scriptRunBy);
    return [...new Set([...nodeTests, ...present.filter((path) => !scripts.includes(path))])];
  }

  const wholeFolders = steps
    .filter((step) => step.kind === 'node' && step.command.isTest && step.command.operands.length === 0)
    .map(({ cwd }) => (cwd === '.' ? '' : `${cwd}/`));
  return nodeTests.filter((path) => wholeFolders.some((folder) => path.startsWith(folder)));
}
