import { posix } from 'node:path';
import { matcherOf, objectionToGlob } from './globs.js';
import { isDependency, type Project } from './project.js';

const SOURCE = /(?<!\.d)\.[cm]?[jt]s$/;
/** What `node --test` runs when it is given no files. */
const RUN_BY_DEFAULT = /(^|\/)(test\/.+|(test|test-[^/]+|[^/]+[._-]test)\.[cm]?[jt]s)$/;
/** Names that promise tests. `test-utils.js` and `test/setup.js` do not. */
const NAMED_AS_TEST = /(^|\/)(test|[^/]+([._-]test|\.spec))\.[cm]?[jt]sx?$/;
const IMPORTS_NODE_TEST = /\b(from|import|require)[\s(]*['"]node:test['"]/;
const TOP_LEVEL_TEST = /^(await )?(test|it|describe|suite)(\.\w+)?\(/m;

function isHidden(path: string): boolean {
  return path.split('/').some((part) => part.startsWith('.') && part !== '..');
}

export function isNamedAsTest(path: string): boolean {
  return NAMED_AS_TEST.test(path) && !isDependency(path);
}

/** What pytest collects by default, and unittest nearly so. */
export function isPythonTest(path: string): boolean {
  return /(^|\/)(test_[^/]+|[^/]+_test|tests?)\.py$/.test(path) && !isDependency(path) && !isHidden(path);
}

/** Whether a Python file, run as a script, starts unittest. */
export function runsUnittest(project: Project, path: string): boolean {
  return path.endsWith('.py') && /^[ \t]*unittest\.main\(/m.test(project.text(path));
}

/** Whether a file declares tests for Node's runner, as opposed to helping those that do. */
export function declaresNodeTests(project: Project, path: string): boolean {
  if (!SOURCE.test(path) || isDependency(path) || !project.contains(path, 'node:test')) return false;
  const source = project.text(path);
  return IMPORTS_NODE_TEST.test(source) && (isNamedAsTest(path) || TOP_LEVEL_TEST.test(source));
}

export function isRunByDefault(path: string): boolean {
  return SOURCE.test(path) && RUN_BY_DEFAULT.test(path) && !isDependency(path) && !isHidden(path);
}

/**
 * The files that one argument of `node --test` stands for: a file, a folder or a glob.
 * Node 20 takes no globs and later versions take no folders; here every version takes both.
 * A costly glob stands for none, which fails the step that has it.
 */
export function selectTests(paths: readonly string[], cwd: string, argument: string): string[] {
  const target = posix.join(cwd, argument).replace(/\/$/, '');
  if (paths.includes(target)) return [target];

  const inFolder = paths.filter((path) => target === '.' || path.startsWith(`${target}/`));
  if (inFolder.length > 0) return inFolder.filter((path) => isRunByDefault(posix.relative(cwd, path)));

  if (objectionToGlob(target)) return [];
  const matches = matcherOf([target]);
  return paths.filter((path) => SOURCE.test(path) && !isDependency(path) && matches(path));
}

/** The files that `node --test` runs, given all of its arguments. With none, it searches its folder. */
export function selectAllTests(paths: readonly string[], cwd: string, operands: readonly string[]): string[] {
  return (operands.length > 0 ? operands : ['.']).flatMap((operand) => selectTests(paths, cwd, operand));
}
