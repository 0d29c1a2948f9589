/** A reporter for node:test that prints short, readable results and records each one as evidence. */
'use strict';
const { inspect } = require('node:util');
const { record } = require('./probe.cjs');
const { areWaived, excuseAtExit, FIXTURE } = require('./report.cjs');

const MARKS = { passed: '✔', failed: '✖', skipped: '-' };
const NODE_FRAME = /^\s+at (.*[( ]node:|node:|.*\(<anonymous>\)|async Promise\.all)/;

function describeError(error) {
  const cause = error?.cause ?? error;
  // An assertion's message holds its values already, and its properties would print them again.
  const isAssertion = cause?.code === 'ERR_ASSERTION' && typeof cause.stack === 'string';
  const text = typeof cause === 'string' ? cause : isAssertion ? cause.stack : inspect(cause);
  return text
    .split('\n')
    .filter((line) => line.trim() !== '' && !NODE_FRAME.test(line))
    .map((line) => `    ${line}\n`)
    .join('');
}

/** Gives nothing for a group, unless it failed by itself, as in a hook. */
function outcomeOf(type, { skip, todo, details }) {
  const isSuite = details?.type === 'suite';
  const isExcused = [skip, todo].some((mark) => mark !== undefined && mark !== false);
  if (isExcused) return 'skipped';
  if (type === 'test:pass') return isSuite ? undefined : 'passed';
  return details?.error?.failureType === 'subtestsFailed' ? undefined : 'failed';
}

/** A failed hook is reported as its group, or outside any group as a test with the file's name. */
function nameOf(name, outcome, { details, file }) {
  if (outcome === 'failed' && (name === file || name === process.argv[1] || name === '<root>'))
    return FIXTURE;
  return outcome === 'failed' && details?.type === 'suite'
    ? `${name.slice(0, 200)} ${FIXTURE}`
    : name.slice(0, 200);
}

module.exports = async function* report(events) {
  const names = [];
  const failures = [];
  let hasStrayError = false;
  for await (const { type, data } of events) {
    if (type === 'test:start') names.splice(data.nesting, Infinity, data.name);
    if (type === 'test:stdout' || type === 'test:stderr') yield data.message.replace(/\n?$/, '\n');
    if (type === 'test:diagnostic' && /^(Error|Warning):/.test(data.message)) {
      hasStrayError = true;
      yield `${data.message}\n`;
    }
    if (type !== 'test:pass' && type !== 'test:fail') continue;

    const outcome = outcomeOf(type, data);
    if (outcome === undefined) continue;
    const name = [...names.slice(0, data.nesting), data.name].join(' > ');
    const test = { name: nameOf(name, outcome, data), file: data.file ?? '' };
    record({ type: 'test', outcome, ...test });
    if (outcome === 'failed') failures.push(test);
    yield `${MARKS[outcome]} ${name}\n${outcome === 'failed' ? describeError(data.details?.error) : ''}`;
  }
  record({ type: 'reported' });
  if (!hasStrayError && areWaived(failures)) excuseAtExit(() => true);
};
