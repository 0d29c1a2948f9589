/** What the code agent's tools and the validator must agree on. */
import { discoverChecks } from '../checks/discovery.js';
import { isProtected } from '../checks/protection.js';
import type { Check, CheckResult, TestOutcomes } from '../domain/checks.js';
import { waivedAmong, type Standing } from '../gate/proof.js';
import type { CheckRequest, CheckRun, FileContent, ProducedFile } from '../ports/checks.js';
import { checkOnRunner } from '../runners/check.js';
import { loadFiles, storeFile } from '../workspace/files.js';
import { changedPaths, checkOut, withChanges, type Change, type Checkout } from '../workspace/workspace.js';
import type { AgentContext } from './context.js';

/** A check's run as the journal keeps it. */
export interface Run extends CheckResult {
  readonly outcomes: TestOutcomes;
  readonly is_broken: boolean;
}

type RunOptions = Pick<CheckRequest, 'isCommand' | 'waived'>;

const DEPENDENCY_FILE =
  /(^|\/)(package(-lock)?\.json|pnpm-(lock|workspace)\.yaml|(yarn|uv)\.lock|pyproject\.toml|setup\.cfg|requirements[^/]*\.txt)$/;
/** The files whose text decides what a check reaches. */
const NAMES_COMMANDS = /(^|\/)(package\.json|pyproject\.toml|[^/]+\.sh)$/;

const OWN_CHECK_SECONDS = 300;

const suppliedCheckouts = new WeakMap<AgentContext['execution'], Promise<Checkout>>();

export const isDependencyFile = (path: string): boolean => DEPENDENCY_FILE.test(path);

export async function suppliedVersions({ execution, copy }: AgentContext): Promise<Checkout['files']> {
  const { contents, dispatch } = execution;
  const checkout =
    suppliedCheckouts.get(execution) ??
    checkOut(contents, dispatch.supplied === null ? [] : [dispatch.supplied]);
  suppliedCheckouts.set(execution, checkout);
  return copy.visibleOf((await checkout).files);
}

/** Reads only the few files that can matter, so it may miss a case. The validator reads them all. */
export async function isProtectedPath(context: AgentContext, target: string): Promise<boolean> {
  const { contents, dispatch } = context.execution;
  const versions = await suppliedVersions(context);
  if (!versions.has(target)) return false;
  const matters = (path: string): boolean => path === target || NAMES_COMMANDS.test(path);
  const read = await loadFiles(
    contents,
    [...versions].filter(([path]) => matters(path)),
  );
  const unread = [...versions.keys()]
    .filter((path) => !matters(path))
    .map((path) => ({ path, bytes: new Uint8Array(), executable: false }));
  return isProtected(target, {
    supplied: [...read, ...unread],
    checks: dispatch.checks,
    allowEdit: dispatch.allow_edit,
  });
}

/** The user's checks, or else those that the files themselves declare. */
export function checksFor(
  { execution: { dispatch } }: AgentContext,
  files: readonly FileContent[],
): readonly Check[] {
  return dispatch.checks.length > 0 ? dispatch.checks : discoverChecks(files);
}

/** A build or a benchmark. It gets longer than a test does, unless the user has set the limit. */
export function ownCheck({ execution }: AgentContext, name: string, command: readonly string[]): Check {
  const isLimited = execution.dispatch.environment.limits?.timeout_seconds !== undefined;
  return { name, command: [...command], timeout_seconds: isLimited ? undefined : OWN_CHECK_SECONDS };
}

/** How each of the user's checks stood before the work, if they gave any. */
export async function baselineOf({
  execution: { contents, dispatch },
}: AgentContext): Promise<Standing[] | undefined> {
  return dispatch.baseline === null
    ? undefined
    : (JSON.parse(await contents.getText(dispatch.baseline)) as Standing[]);
}

function placeOf({
  execution: { task, dispatch },
}: AgentContext): Pick<CheckRequest, 'task' | 'environment' | 'priority'> {
  return { task, environment: dispatch.environment, priority: dispatch.task_priority };
}

/** Runs a check or a command on these files, in the task's environment. */
export async function runInSandbox(
  context: AgentContext,
  check: Check,
  files: readonly FileContent[],
  options: RunOptions = {},
): Promise<CheckRun> {
  const { execution, checks } = context;
  execution.yieldIfClosing();
  const supplied = [...(await suppliedVersions(context)).keys()];
  const request = { ...placeOf(context), check, files, supplied, ...options };
  return check.runs_on
    ? checkOnRunner(context, check.runs_on, request)
    : execution.usingSandbox(() => checks.run(request, execution.signal));
}

/** The same as a step of its own, so not from inside a tool. */
export function runJournaled(
  context: AgentContext,
  check: Check,
  files: readonly FileContent[],
  options?: RunOptions,
): Promise<Run> {
  return context.execution.step('check', async () => {
    const { result, outcomes, isBroken } = await runInSandbox(context, check, files, options);
    return { ...result, outcomes, is_broken: isBroken };
  });
}

/** Stores what a command produced. */
export function changesOf({ execution }: AgentContext, produced: readonly ProducedFile[]): Promise<Change[]> {
  return Promise.all(
    produced.map(async ({ path, bytes, executable }) => ({
      path,
      file: bytes && (await storeFile(execution.contents, bytes, executable)),
    })),
  );
}

export async function changesDependencies(context: AgentContext): Promise<boolean> {
  return changedPaths(await suppliedVersions(context), context.copy.files).some(isDependencyFile);
}

/** The changes that bring the lockfiles up to date. Throws `invalid_input` if the dependencies cannot be resolved. */
export async function lockDependencies(context: AgentContext): Promise<Change[]> {
  const { execution, copy, checks } = context;
  execution.yieldIfClosing();
  const files = await loadFiles(execution.contents, copy.files);
  return changesOf(context, await checks.lock({ ...placeOf(context), files }, execution.signal));
}

/** What the validator would find: the checks on the files as they are, once locked. Not a step of its own. */
export async function runProjectChecks(
  context: AgentContext,
): Promise<{ runs: CheckRun[]; changes: Change[] }> {
  const { execution, copy } = context;
  const changes = (await changesDependencies(context)) ? await lockDependencies(context) : [];
  const files = await loadFiles(execution.contents, withChanges(copy.files, changes));
  const baseline = await baselineOf(context);
  const runs: CheckRun[] = [];
  for (const [index, check] of checksFor(context, files).entries()) {
    const was = baseline?.[index];
    runs.push(
      await runInSandbox(context, check, files, {
        waived: was && waivedAmong(was, execution.dispatch.waive),
      }),
    );
  }
  // The validator locks too, so a lockfile that the agent may not write is left to it.
  const kept = changes.filter(({ path }) => context.permissions.ofPath(path, 'write').effect === 'allow');
  return { runs, changes: kept };
}

export function describeCheck(
  { phrase }: AgentContext,
  { command, passed, reason, output, tests }: CheckResult,
): string {
  const values = { command: command.join(' '), reason: reason ?? '', output, count: tests?.passed ?? 0 };
  return phrase(!passed ? 'check_failed' : tests ? 'tests_passed' : 'check_passed', values);
}

export function describeRuns(context: AgentContext, runs: readonly CheckRun[]): string {
  return runs.map(({ result }) => describeCheck(context, result)).join('\n\n');
}
