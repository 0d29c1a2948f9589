import { expect, it } from 'vitest';
import {
  describeMochaFailures,
  readFrameworkReport,
  withReporting,
} from '../../shared/checks/framework-report.js';
import { Project } from '../../shared/checks/project.js';
import type { Framework } from '../../shared/checks/runners.js';
import { reasonToFail } from '../../shared/checks/verdict.js';

const context = { project: new Project([]), isFiltered: false, toProjectPath: (path: string) => path };

/** The verdict on a framework that exited 0 and wrote this report, when the user supplied `a.test.js`. */
function judge(framework: Framework, report: object | undefined): string | null {
  const reports = [readFrameworkReport(framework, JSON.stringify(report) ?? '', context)];
  return reasonToFail({
    stopped: undefined,
    exitCode: 0,
    reports,
    requiredTests: ['a.test.js'],
    diagnosis: undefined,
  });
}

const jestReport = (name: string, ...statuses: string[]) => ({
  testResults: [
    { name, status: 'passed', assertionResults: statuses.map((status) => ({ fullName: 'adds', status })) },
  ],
});
const mochaTest = { fullTitle: 'adds', file: 'a.test.js', err: { stack: 'Error: no' } };
const mochaReport = (tests: object) => ({ passes: [], failures: [], pending: [], ...tests });

it('passes a report of real tests', () => {
  expect(judge('vitest', jestReport('a.test.js', 'passed', 'todo'))).toBeNull();
  expect(judge('mocha', mochaReport({ passes: [mochaTest] }))).toBeNull();
});

it.each<[Framework, object | undefined, RegExp]>([
  ['jest', undefined, /no report from jest/],
  ['jest', { testResults: [] }, /No tests ran/],
  ['jest', jestReport('a.test.js', 'pending'), /every one is skipped/],
  ['vitest', jestReport('a.test.js'), /No tests were registered/],
  ['vitest', jestReport('a.test.js', 'passed', 'failed'), /1 test failed/],
  ['vitest', jestReport('b.test.js', 'passed'), /a\.test\.js never ran/],
  ['mocha', mochaReport({ pending: [mochaTest] }), /every one is skipped/],
  ['mocha', mochaReport({ failures: [mochaTest] }), /1 test failed/],
])('doubts an exit 0 from %s with %j', (framework, report, reason) => {
  expect(judge(framework, report)).toMatch(reason);
});

it("replaces mocha's one reporter, and prints the failures in its place", () => {
  expect(withReporting('mocha', ['-R', 'dot', 'test'], 'out')).toEqual([
    'test',
    '--reporter=json',
    '--reporter-option=output=out',
  ]);
  expect(describeMochaFailures(JSON.stringify({ failures: [mochaTest] }))).toBe('✖ adds\nError: no\n');
});
