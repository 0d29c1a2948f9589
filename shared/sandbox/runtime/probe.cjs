/**
 * Loaded into every Node process of a check, before any other code. It notes in the report file that the
 * process started and whether it ran to its natural end; the reporter adds the tests in between.
 */
'use strict';
const { frameworkOf, watchFramework } = require('./frameworks.cjs');
const report = require('./report.cjs');

function roleOfProcess() {
  if (process.env.NODE_TEST_CONTEXT !== undefined) return 'test_file';
  return process.execArgv.includes('--test') ? 'runner' : 'script';
}

const role = roleOfProcess();
const framework = report.path && role === 'script' ? frameworkOf(process.argv) : undefined;

if (role === 'test_file' && report.path) {
  // Under `node --test` the value would make this process ignore our reporter. Unset, a `test.only`
  // in the code under test would silence every other test. An unknown value does neither.
  process.env.NODE_TEST_CONTEXT = 'muster';
}
// Programs that a test starts are its subjects, not further evidence.
if (role === 'test_file' || framework) delete process.env.MUSTER_REPORT;

let hasReported = false;

if (framework) {
  watchFramework(framework);
} else {
  const file = process.argv[1] ?? '';
  report.write({ type: 'started', role, file });
  // `process.exit()` skips this event.
  process.once('beforeExit', () => report.write({ type: 'drained' }));
  if (role !== 'runner' && report.areWaived([{ file, name: report.LOADING }]))
    report.excuseAtExit(() => !hasReported);
}

exports.record = (entry) => {
  hasReported = true;
  // The runner only repeats what the processes of its test files have recorded.
  if (role !== 'runner') report.write(entry);
};
