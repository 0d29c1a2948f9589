/** Prints short results and writes them in jest's format. mocha's own reporters do only one or the other. */
'use strict';
const { writeFileSync } = require('node:fs');
const { FIXTURE } = require('./report.cjs');

const output = process.env.MUSTER_MOCHA_REPORT;
// Tests may replace it.
const print = process.stdout.write.bind(process.stdout);

module.exports = function MochaReporter(runner) {
  const files = new Map();
  const note = (status, mark) => (test, error) => {
    const file = test.file ?? test.parent?.file ?? '';
    const fullName = test.type === 'hook' ? `${test.fullTitle()} ${FIXTURE}` : test.fullTitle();
    if (!files.has(file)) files.set(file, []);
    files.get(file).push({ fullName, status });
    print(`${mark} ${fullName}\n${error ? `${error.stack ?? error.message}\n` : ''}`);
  };
  runner.on('pass', note('passed', '✔'));
  runner.on('fail', note('failed', '✖'));
  runner.on('pending', note('skipped', '-'));
  runner.once('end', () => {
    const testResults = [...files].map(([name, assertionResults]) => ({ name, assertionResults }));
    writeFileSync(output, JSON.stringify({ testResults }));
  });
};
