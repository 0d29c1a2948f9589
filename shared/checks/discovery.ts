import type { Check } from '../domain/checks.js';
import { hasCode } from '../errors.js';
import type { FileContent } from '../ports/checks.js';
import { planCheck, runnerOf } from './plan.js';
import { Project } from './project.js';
import { declaresNodeTests, isNamedAsTest, isPythonTest, isRunByDefault } from './test-files.js';

const NPM_TEST = ['npm', 'test'];
const PYTHON_TEST = /^[ \t]*(async )?def test/m;

function pythonChecks(project: Project): Check[] {
  const tests = project.ownPaths.filter((path) => isPythonTest(path) && PYTHON_TEST.test(project.text(path)));
  if (tests.every((path) => path.includes('fixtures/'))) return [];
  // pytest runs unittest's tests too, but looks in `tests.py` only when told to.
  const overlooked = tests.filter((path) => /(^|\/)tests?\.py$/.test(path));
  const named = overlooked.length > 0 ? ['-o', 'python_files=test*.py *_test.py'] : [];
  return [{ name: 'pytest', command: ['python', '-m', 'pytest', ...named] }];
}

function mayReachRunner(project: Project): boolean {
  try {
    return planCheck(NPM_TEST, project).some((step) => runnerOf(step, project));
  } catch (error) {
    // The workspace's members cannot be listed. The check will fail and say so, where no check would let anything pass.
    if (hasCode(error, 'invalid_input')) return true;
    throw error;
  }
}

function nodeChecks(project: Project): Check[] {
  if (mayReachRunner(project)) return [{ name: 'tests', command: [...NPM_TEST] }];

  const found = project.ownPaths.filter(isRunByDefault);
  const nodeTests = project.ownPaths.filter((path) => declaresNodeTests(project, path));
  // Such as `x.spec.mjs`, which Node runs only when told to.
  const overlooked = nodeTests.filter((path) => isNamedAsTest(path) && !isRunByDefault(path));
  if (overlooked.length > 0) {
    const globs = new Set(overlooked.map((path) => (path.includes('.spec.') ? '**/*.spec.*' : `./${path}`)));
    return [{ name: 'tests', command: ['node', '--test', ...(found.length > 0 ? ['.'] : []), ...globs] }];
  }

  const hasTests = found.some((path) => isNamedAsTest(path) || nodeTests.includes(path));
  return hasTests ? [{ name: 'tests', command: ['node', '--test'] }] : [];
}

/**
 * The checks that the files declare for themselves. Each reaches a known runner, so it passes only on
 * a report of real tests: a script such as `echo ok` is no check.
 */
export function discoverChecks(files: readonly FileContent[]): Check[] {
  const project = new Project(files);
  return [...nodeChecks(project), ...pythonChecks(project)];
}
