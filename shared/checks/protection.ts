/** Keeps agents from passing a check by changing the check. */
import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import picomatch from 'picomatch';
import type { Check } from '../domain/checks.js';
import type { FileContent } from '../ports/checks.js';
import type { Step } from './plan.js';
import { foldersUpFrom, isDependency, Project, type FileProblem } from './project.js';
import { filesExecutedBy, reachedSteps } from './reach.js';
import { looseWords } from './shell.js';
import { declaresNodeTests, isNamedAsTest, isPythonTest, isRunByDefault } from './test-files.js';
import { configuresTests, holdsTestSettings, isTestConfiguration, testSettingsOf } from './test-settings.js';
import { findWeakScripts } from './written-scripts.js';

export interface Protection {
  /** The files that the user gave. */
  readonly supplied: readonly FileContent[];
  /** The user's checks. With none, the supplied tests are still protected. */
  readonly checks: readonly Check[];
  /** Globs of protected files that the user lets the agents change after all. Default: none. */
  readonly allowEdit?: readonly string[] | undefined;
}

const TEST_MATERIAL = /(^|\/)(tests?|spec|__tests__|__snapshots__|__mocks__)\/|\.snap(shot)?$/;

/** These can change the shell or the Node that a package script gets. */
const MANAGER_SETTINGS = /(^|\/)(\.npmrc|\.yarnrc(\.yml)?|\.pnpmfile\.cjs)$/;

function wordsOf(command: readonly string[]): string[] {
  return [...command, ...command.flatMap(looseWords)].map((word) => posix.normalize(word));
}

function namedFiles({ command }: Check, supplied: Project): string[] {
  const tests = reachedSteps(command, supplied).flatMap((step) =>
    step.kind === 'node' && step.command.isTest
      ? step.command.operands.map((word) => posix.join(step.cwd, word))
      : [],
  );
  return [...wordsOf(command), ...tests];
}

/** As in .gitignore, a pattern with no slash matches at any depth, and a folder covers its files. */
function userGlobMatcher(globs: readonly string[]): (path: string) => boolean {
  const matchers = globs
    .map((glob) => glob.replace(/\/$/, ''))
    .map((glob) => (glob.includes('/') ? glob : `**/${glob}`))
    .map((glob) => picomatch([glob, `${glob}/**`], { dot: true }));
  return (path) => matchers.some((matches) => matches(path));
}

/** Whether a file is a test, or is there only for the tests' sake. */
export function isTestMaterial(project: Project, path: string): boolean {
  return isTest(project, path) || isPythonTest(path) || isTestConfiguration(path) || TEST_MATERIAL.test(path);
}

function isTest(project: Project, path: string): boolean {
  return isNamedAsTest(path) || isRunByDefault(path) || declaresNodeTests(project, path);
}

class Rules {
  readonly supplied: Project;
  /** False when every check lists its own protected files. */
  readonly usesDefaults: boolean;
  /** What the checks run in the supplied files. It is the check itself, so no glob can free it. */
  readonly steps: readonly Step[];
  readonly #executed: ReadonlySet<string>;
  readonly #named: ReadonlySet<string>;
  readonly #isListed: (path: string) => boolean;
  readonly isFreed: (path: string) => boolean;

  constructor({ supplied, checks, allowEdit = [] }: Protection) {
    const defaulted = checks.filter((check) => check.protected === undefined);
    this.supplied = new Project(supplied);
    this.usesDefaults = checks.length === 0 || defaulted.length > 0;
    this.steps = checks.flatMap(({ command }) => reachedSteps(command, this.supplied));
    // A user who names a file in the command, and leaves it out of the globs, means it to be worked on.
    const spelt = new Set(checks.flatMap(({ command }) => wordsOf(command)));
    this.#executed = new Set(this.steps.flatMap(filesExecutedBy).filter((path) => !spelt.has(path)));
    this.#named = new Set(defaulted.flatMap((check) => namedFiles(check, this.supplied)));
    this.#isListed = userGlobMatcher(checks.flatMap((check) => check.protected ?? []));
    this.isFreed = userGlobMatcher(allowEdit);
  }

  protectsWhole(path: string): boolean {
    if (!this.supplied.has(path) || this.isFreed(path)) return false;
    if (this.#isListed(path)) return true;
    if (this.#executed.has(path) || isDependency(path) || MANAGER_SETTINGS.test(path)) return true;
    if (!this.usesDefaults) return false;
    return this.#named.has(path) || isTestMaterial(this.supplied, path);
  }
}

/** Whether a supplied file may not change at all. A manifest of which only a part is protected may. */
export function isProtected(path: string, protection: Protection): boolean {
  return new Rules(protection).protectsWhole(path);
}

function changeTo(path: string, rules: Rules, current: Project, steps: readonly Step[]): string | undefined {
  const before = rules.supplied.bytes(path);
  const after = current.bytes(path);
  if (before && after && Buffer.compare(before, after) === 0) return undefined;

  if (rules.protectsWhole(path)) {
    return `It is protected, and was ${after ? 'changed' : 'deleted'}. Restore it, and mend the code instead.`;
  }
  if (!holdsTestSettings(path) || rules.isFreed(path)) return undefined;

  const was = testSettingsOf(rules.supplied, path);
  const is = testSettingsOf(current, path);
  const reached = new Set(
    [...rules.steps, ...steps]
      .flatMap(({ via }) => via)
      .filter(({ manifest }) => manifest === path)
      .map(({ script }) => `scripts.${script}`),
  );
  const isGuarded = (key: string): boolean =>
    rules.usesDefaults || (key.startsWith('scripts.') ? reached.has(key) : !was.has(key));
  const changed = [...new Set([...was.keys(), ...is.keys()])]
    .filter((key) => !isDeepStrictEqual(was.get(key), is.get(key)))
    .filter((key) => isGuarded(key) && (was.has(key) || !isFreeScript(key, was)));
  if (changed.length === 0) return undefined;
  return `Its scripts and test settings are protected. Restore ${changed.join(', ')}; the rest may change.`;
}

/** A new script changes no check, unless npm would run it around a script that is there already. */
function isFreeScript(key: string, supplied: ReadonlyMap<string, unknown>): boolean {
  return key.startsWith('scripts.') && !supplied.has(key.replace(/^scripts\.(pre|post)/, 'scripts.'));
}

function additions(
  rules: Rules,
  checks: readonly Check[],
  current: Project,
  steps: readonly Step[],
): FileProblem[] {
  const tests = rules.supplied.ownPaths.filter((path) => isTest(rules.supplied, path));
  const configured = new Set(tests.flatMap((path) => foldersUpFrom(posix.dirname(path))));
  if (checks.length > 0 && rules.supplied.has('package.json')) configured.add('.');

  // Where the user gave no script for their check to call, an agent has to write one.
  const manifestsUsed = new Set(steps.flatMap(({ via }) => via.map(({ manifest }) => manifest)));
  const shadowsScript = (path: string): boolean =>
    manifestsUsed.has(path) &&
    rules.supplied.findUp(posix.dirname(path), 'package.json').some((manifest) => manifest !== path);

  const messageFor = (path: string): string | undefined => {
    if (isDependency(path)) return 'Files in node_modules could stand in for a test runner. Delete it.';
    if (shadowsScript(path)) return 'It redefines the script that the check runs. Delete it.';
    if (configured.has(posix.dirname(path)) && configuresTests(current, path)) {
      return 'It adds configuration that changes which of the supplied tests run, or how. Remove that.';
    }
    return undefined;
  };

  return current.paths
    .filter((path) => !rules.supplied.has(path) && !rules.isFreed(path))
    .flatMap((path) => {
      const message = messageFor(path);
      return message ? [{ path, message }] : [];
    });
}

/** Protected files that were changed or deleted, and new files that would subvert the user's checks. */
export function findTampering(
  work: Protection & { readonly current: readonly FileContent[] },
): FileProblem[] {
  const rules = new Rules(work);
  const current = new Project(work.current);
  const steps = work.checks.flatMap(({ command }) => reachedSteps(command, current, rules.supplied));
  const changes = rules.supplied.paths.flatMap((path) => {
    const message = changeTo(path, rules, current, steps);
    return message ? [{ path, message }] : [];
  });
  const problems = [...changes, ...additions(rules, work.checks, current, steps)];
  // What a script runs can be judged only once the rest is as the user left it.
  return problems.length > 0 ? problems : findWeakScripts(work.checks, rules.supplied, current);
}
