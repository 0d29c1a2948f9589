/**
 * Makes vitest, jest and mocha report, from inside their own process. So it does not matter what started
 * them: a shell, a coverage tool or a package manager.
 */
'use strict';
const { readFileSync, realpathSync } = require('node:fs');
const { join } = require('node:path');
const report = require('./report.cjs');

const PROGRAMS = {
  vitest: /\/node_modules\/vitest\/vitest\.mjs$/,
  jest: /\/node_modules\/jest(-cli)?\/bin\/jest\.js$/,
  mocha: /\/node_modules\/mocha\/bin\/_?mocha(\.[cm]?js)?$/,
};
/** One failure must not hide the other tests, since it may be waived. mocha takes only one reporter. */
const REPLACED = {
  vitest: /^--(bail|outputFile(\.json)?|run)$/,
  jest: /^(-b|--(bail|json|outputFile))$/,
  mocha: /^(-[bR]|--(bail|reporter))$/,
};
const TAKES_VALUE = /^(-R|--(reporter|outputFile(\.json)?))$/;

function flagsOf(framework, output) {
  if (framework === 'mocha') return ['--no-bail', '--reporter', require.resolve('./mocha-reporter.cjs')];
  if (framework === 'jest') return ['--bail=0', '--json', `--outputFile=${output}`];
  return ['--bail=0', '--run', '--reporter=default', '--reporter=json', `--outputFile.json=${output}`];
}

function withReporting(framework, args, output) {
  const kept = [];
  const rest = [...args];
  while (rest.length > 0 && rest[0] !== '--') {
    const word = rest.shift();
    if (!REPLACED[framework].test(word.split('=')[0])) kept.push(word);
    else if (TAKES_VALUE.test(word) || /^\d+$/.test(rest[0] ?? '')) rest.shift();
  }
  return [...kept, ...flagsOf(framework, output), ...rest];
}

/** All three write jest's format. */
function filesIn(output) {
  return JSON.parse(readFileSync(output, 'utf8')).testResults.map(({ name, status, assertionResults }) => {
    const tests = assertionResults.map((test) => ({
      name: test.fullName.trim(),
      outcome: test.status === 'passed' || test.status === 'failed' ? test.status : 'skipped',
    }));
    // A file that failed with no failed test broke outside its tests, or if it has none did not load.
    const isAtFault = status === 'failed' && !tests.some(({ outcome }) => outcome === 'failed');
    if (isAtFault && tests.length > 0) tests.push({ name: report.FIXTURE, outcome: 'failed' });
    return { file: name, finished: !isAtFault || tests.length > 0, tests };
  });
}

exports.frameworkOf = ([, script, ...args]) => {
  if (!script?.includes('node_modules')) return undefined;
  if (args.some((word) => /^--(version|help|listTests|showConfig)$/.test(word))) return undefined;
  if (/^(bench|list|init)$/.test(args[0] ?? '')) return undefined;
  try {
    const program = realpathSync(script);
    return Object.keys(PROGRAMS).find((name) => PROGRAMS[name].test(program));
  } catch {
    // Node may yet find the script by adding an ending, but no framework is started so.
    return undefined;
  }
};

exports.watchFramework = (framework) => {
  const output = join(report.path, '..', 'temp', `report-${report.id}.json`);
  process.argv.push(...withReporting(framework, process.argv.splice(2), output));
  process.env.MUSTER_MOCHA_REPORT = output;
  report.write({ type: 'run', runner: framework });

  report.excuseAtExit(() => {
    let files;
    try {
      files = filesIn(output);
    } catch {
      // A run with no results is judged as one that ended early.
      return false;
    }
    report.write({ type: 'results', files });
    const failures = files.flatMap(({ file, finished, tests }) =>
      finished
        ? tests.filter(({ outcome }) => outcome === 'failed').map(({ name }) => ({ file, name }))
        : [{ file, name: report.LOADING }],
    );
    return report.areWaived(failures);
  });
};
