/** Asks vitest, jest or mocha for a JSON report, and reads it. */
import { z } from 'zod';
import type { FileReport, Outcome, Report, TestResult } from './evidence.js';
import type { ReportContext } from './node-report.js';
import { parseJson } from './project.js';
import type { Framework } from './runners.js';

/** vitest writes jest's format. */
const jestSchema = z.object({
  testResults: z.array(
    z.object({
      name: z.string(),
      status: z.string(),
      assertionResults: z.array(z.object({ fullName: z.string(), status: z.string() })),
    }),
  ),
});

const mochaTests = z.array(z.object({ fullTitle: z.string(), file: z.string().default('') }));
const mochaSchema = z.object({ passes: mochaTests, failures: mochaTests, pending: mochaTests });

/** The framework's arguments, with those added that make it run once and report to `reportPath`. */
export function withReporting(framework: Framework, args: readonly string[], reportPath: string): string[] {
  switch (framework) {
    case 'vitest':
      return [...args, '--run', '--reporter=default', '--reporter=json', `--outputFile.json=${reportPath}`];
    case 'jest':
      return [...args, '--json', `--outputFile=${reportPath}`];
    case 'mocha':
      return [...withoutReporter(args), '--reporter=json', `--reporter-option=output=${reportPath}`];
  }
}

/** mocha takes one reporter, so ours replaces the command's. */
function withoutReporter(args: readonly string[]): string[] {
  const isFlag = (arg = ''): boolean => arg === '-R' || arg === '--reporter';
  return args.filter(
    (arg, index) => !isFlag(arg) && !isFlag(args[index - 1]) && !arg.startsWith('--reporter='),
  );
}

function readJest(json: unknown, { toProjectPath }: ReportContext): FileReport[] | undefined {
  return jestSchema.safeParse(json).data?.testResults.map(({ name, status, assertionResults }) => {
    const path = toProjectPath(name);
    const tests = assertionResults.map((test): TestResult => ({
      name: test.fullName,
      file: path,
      outcome: test.status === 'passed' || test.status === 'failed' ? test.status : 'skipped',
    }));
    return { path, tests, finished: status !== 'failed' || tests.length > 0, owesTests: true };
  });
}

function readMocha(json: unknown, { toProjectPath }: ReportContext): FileReport[] | undefined {
  const report = mochaSchema.safeParse(json).data;
  if (!report) return undefined;
  const as = (outcome: Outcome, tests: z.infer<typeof mochaTests>): FileReport[] =>
    tests.map(({ fullTitle, file }) => {
      const path = toProjectPath(file);
      return { path, tests: [{ name: fullTitle, file: path, outcome }], finished: true, owesTests: true };
    });
  return [...as('passed', report.passes), ...as('failed', report.failures), ...as('skipped', report.pending)];
}

export function readFrameworkReport(framework: Framework, text: string, context: ReportContext): Report {
  const read = framework === 'mocha' ? readMocha : readJest;
  return { runner: framework, files: read(parseJson(text), context) };
}

const mochaFailuresSchema = z.object({
  failures: z.array(z.object({ fullTitle: z.string(), err: z.object({ stack: z.string().default('') }) })),
});

/** mocha prints nothing while it writes JSON, so its failures are printed from the report. */
export function describeMochaFailures(text: string): string {
  const failures = mochaFailuresSchema.safeParse(parseJson(text)).data?.failures ?? [];
  return failures.map(({ fullTitle, err }) => `✖ ${fullTitle}\n${err.stack}\n`).join('');
}
