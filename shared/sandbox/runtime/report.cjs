/** The report file of a check, and the tests that may fail in it. `shared/checks` reads the records. */
'use strict';
const { randomUUID } = require('node:crypto');
const { openSync, readFileSync, writeSync } = require('node:fs');
const { dirname, join, relative } = require('node:path');
const { fileURLToPath } = require('node:url');
const { isMainThread } = require('node:worker_threads');

const { parse, stringify } = JSON;
/** The names under which failures outside any test are listed, as in `checks/stand-ins.ts`. */
const LOADING = '(loading the file)';
const FIXTURE = '(set-up or tear-down)';
const id = randomUUID();
const path = isMainThread ? process.env.MUSTER_REPORT : undefined;
const report = path === undefined ? undefined : openSync(path, 'a');

function write(entry) {
  if (report !== undefined) writeSync(report, `${stringify({ process: id, ...entry })}\n`);
}

/** Whether there are failures, and each is waived. Muster judges them again, with their exact ids. */
function areWaived(failures) {
  if (path === undefined || failures.length === 0) return false;
  const root = dirname(path);
  const waived = new Set(parse(readFileSync(join(root, 'waived.json'), 'utf8')));
  return failures.every(({ file, name }) => {
    const location = relative(join(root, 'files'), file.startsWith('file:') ? fileURLToPath(file) : file);
    return waived.has(`${location.replace(/(?<=\.[cm]?ts)\.[cm]js$/, '')} > ${name}`);
  });
}

/**
 * Asks, after every other listener of `exit` has had its say, whether only waived tests failed.
 * The process then exits 0, so that a shell or a package manager goes on to the next step.
 */
function excuseAtExit(isExcused) {
  const { emit } = process;
  process.emit = function (event, ...args) {
    const isHeard = emit.call(this, event, ...args);
    if (event === 'exit' && isExcused()) process.exitCode = 0;
    return isHeard;
  };
}

module.exports = { areWaived, excuseAtExit, FIXTURE, id, LOADING, path, write };
