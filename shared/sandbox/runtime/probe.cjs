/**
 * Loaded into every Node process of a check, before any other code. It notes in the report file that the
 * process started and whether it ran to its natural end; the reporter adds the tests in between.
 * The records are read by `shared/checks/node-report.ts`.
 */
'use strict';
const { randomUUID } = require('node:crypto');
const { openSync, writeSync } = require('node:fs');
const { isMainThread } = require('node:worker_threads');

const { stringify } = JSON;
const id = randomUUID();
const path = isMainThread ? process.env.MUSTER_REPORT : undefined;
const report = path === undefined ? undefined : openSync(path, 'a');

function write(entry) {
  if (report !== undefined) writeSync(report, `${stringify({ process: id, ...entry })}\n`);
}

function roleOfProcess() {
  if (process.env.NODE_TEST_CONTEXT !== undefined) return 'test_file';
  return process.execArgv.includes('--test') ? 'runner' : 'script';
}

const role = roleOfProcess();

if (role === 'test_file' && report !== undefined) {
  // Under `node --test` the value would make this process ignore our reporter. Unset, a `test.only`
  // in the code under test would silence every other test. An unknown value does neither.
  process.env.NODE_TEST_CONTEXT = 'muster';
  // Programs that a test starts are its subjects, not further evidence.
  delete process.env.MUSTER_REPORT;
}

write({ type: 'started', role, file: process.argv[1] ?? '' });
// `process.exit()` skips this event.
process.once('beforeExit', () => write({ type: 'drained' }));

// The runner only repeats what the processes of its test files have recorded.
exports.record = role === 'runner' ? () => {} : write;
