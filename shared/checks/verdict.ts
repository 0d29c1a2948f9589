/** Decides whether a check passed. Exit 0 is necessary; where a test runner was reached, it is not enough. */
import { countOutcomes, didNotLoad, identify, loadFailuresOf, testsOf, type Report } from './evidence.js';
import { idOfLoading } from './stand-ins.js';

export interface Observations {
  /** Why the check was stopped or could not start, if so. */
  readonly stopped: string | undefined;
  readonly exitCode: number | null;
  /** One for each step that reached a known runner, or should have. */
  readonly reports: readonly Report[];
  /** Test files that must be in the reports. */
  readonly requiredTests: readonly string[];
  /** The ids of tests that may fail. */
  readonly waived: readonly string[];
  /** A likely cause, should the command have failed. */
  readonly diagnosis: string | undefined;
}

const MAX_NAMED = 3;
const NODE_TERMS = { exit: 'process.exit()', example: 'example.test.mjs' };
const PYTHON_TERMS = { exit: 'sys.exit() or os._exit()', example: 'test_example.py' };

function list(names: readonly string[]): string {
  const hidden = names.length - MAX_NAMED;
  return names.slice(0, MAX_NAMED).join(', ') + (hidden > 0 ? ` and ${hidden} more` : '');
}

function failedTests({ reports, waived }: Observations): string | undefined {
  const excused = new Set(waived);
  const failed = identify(testsOf(reports))
    .filter(([id, { outcome }]) => outcome === 'failed' && !excused.has(id))
    .map(([, test]) => test);
  if (failed.length === 0) return undefined;
  const names = failed.map(({ name, file }) => `"${name.slice(0, 200)}" (${file.slice(0, 200)})`);
  return `${failed.length} ${failed.length === 1 ? 'test' : 'tests'} failed: ${list(names)}.`;
}

function badExit({ exitCode, reports }: Observations): string | undefined {
  if (exitCode === 0) return undefined;
  const crashed = reports.flatMap(({ files = [] }) => files).find(({ finished }) => !finished);
  const ending = exitCode === null ? 'was ended by a signal' : `exited with code ${exitCode}`;
  return crashed
    ? `${crashed.path} ${ending} before its tests finished; see the output.`
    : `The command ${ending}; see the output.`;
}

function doubtAbout({ runner, files }: Report): string | undefined {
  const { exit, example } = runner === 'pytest' || runner === 'unittest' ? PYTHON_TERMS : NODE_TERMS;
  if (!files) {
    return `The command exited 0 with no report from ${runner}: it must start the runner, and no code may call ${exit}.`;
  }
  const unfinished = files.filter(({ finished }) => !finished).map(({ path }) => path);
  if (unfinished.length > 0) {
    return `The process exited before the tests of ${list(unfinished)} had finished: neither tests nor the code that they import may call ${exit}.`;
  }
  const empty = files.filter(({ owesTests, tests }) => owesTests && tests.length === 0);
  if (empty.length > 0) {
    return `No tests were registered by ${list(empty.map(({ path }) => path))}: declare them with test() from ${runner}.`;
  }
  const { passed, failed, skipped } = countOutcomes(files.flatMap(({ tests }) => tests));
  if (passed > 0) return undefined;
  if (failed > 0) return 'No test passed: every one that ran is waived.';
  return skipped > 0
    ? 'No test ran: every one is skipped or marked todo.'
    : `No tests ran: add a file such as ${example} that declares tests with ${runner}.`;
}

function neverRan({ reports, requiredTests }: Observations): string | undefined {
  const loaded = reports.flatMap(({ files = [] }) => files.map(({ path }) => path));
  const ran = new Set([...loaded, ...testsOf(reports).map(({ file }) => file)]);
  const missed = requiredTests.filter((path) => !ran.has(path));
  return missed.length > 0 ? `The tests in ${list(missed)} never ran: the command must run them.` : undefined;
}

function withoutWaivedFiles({ reports, waived }: Observations): Report[] {
  const excused = new Set(waived);
  return reports.map(({ runner, files }) => ({
    runner,
    files: files?.filter((file) => !(didNotLoad(file) && excused.has(idOfLoading(file.path)))),
  }));
}

/** Why the check did not pass, in a sentence for the author, or null if it did. */
export function reasonToFail(observed: Observations): string | null {
  if (observed.stopped !== undefined) return observed.stopped;

  const reports = withoutWaivedFiles(observed);
  // The cause that the output shows first may be that of a file which is allowed not to load.
  const diagnosis = Object.keys(loadFailuresOf(observed.reports)).some((id) => observed.waived.includes(id))
    ? undefined
    : observed.diagnosis;

  const failure = failedTests(observed);
  if (failure !== undefined) return diagnosis ? `${failure} ${diagnosis}` : failure;
  const exit = badExit({ ...observed, reports });
  if (exit !== undefined) return diagnosis ?? exit;

  return reports.map(doubtAbout).find(Boolean) ?? neverRan(observed) ?? null;
}
