import type { Runner } from './runners.js';
import { idOfLoading } from './stand-ins.js';

export type Outcome = 'passed' | 'failed' | 'skipped';

export interface TestResult {
  readonly name: string;
  /** The file that declared it, relative to the root of the files. */
  readonly file: string;
  readonly outcome: Outcome;
}

/** What became of one file that a runner loaded. */
export interface FileReport {
  readonly path: string;
  readonly tests: readonly TestResult[];
  /** False if its process ended before the runner had finished with it. */
  readonly finished: boolean;
  /** False for a helper, and where a filter may have left no test. */
  readonly owesTests: boolean;
}

/** What a test runner says that it did. It never comes from the check's output. */
export interface Report {
  readonly runner: Runner;
  /** Undefined if the runner wrote no report. */
  readonly files: readonly FileReport[] | undefined;
}

export function testsOf(reports: readonly Report[]): TestResult[] {
  return reports.flatMap(({ files = [] }) => files.flatMap(({ tests }) => tests));
}

export function countOutcomes(tests: readonly TestResult[]): Record<Outcome, number> {
  const counts = { passed: 0, failed: 0, skipped: 0 };
  for (const { outcome } of tests) counts[outcome]++;
  return counts;
}

/** Pairs each test with its id, which is the same in every run. */
export function identify(tests: readonly TestResult[]): [id: string, test: TestResult][] {
  const repeats = new Map<string, number>();
  return tests.map((test) => {
    const id = `${test.file} > ${test.name}`;
    const count = (repeats.get(id) ?? 0) + 1;
    repeats.set(id, count);
    return [count === 1 ? id : `${id} #${count}`, test];
  });
}

export function didNotLoad({ finished, tests }: FileReport): boolean {
  return !finished && tests.length === 0;
}

export function outcomesOf(tests: readonly TestResult[]): Record<string, Outcome> {
  return Object.fromEntries(identify(tests).map(([id, { outcome }]) => [id, outcome]));
}

export function loadFailuresOf(reports: readonly Report[]): Record<string, Outcome> {
  const unloaded = reports.flatMap(({ files = [] }) => files.filter(didNotLoad));
  return Object.fromEntries(unloaded.map(({ path }) => [idOfLoading(path), 'failed']));
}
