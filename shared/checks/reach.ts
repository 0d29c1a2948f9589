/**
 * Finds all that a check may run. The plan stops at a real shell or a task runner; this guesses what lies
 * behind them, and errs on the side of too much. It serves protection, and nothing is run from it.
 */
import { posix } from 'node:path';
import picomatch from 'picomatch';
import { preloadedBy } from './node-command.js';
import { spansPackages } from './package-command.js';
import { enter, isShell, planCheck, type Step } from './plan.js';
import type { Project } from './project.js';
import { looseWords } from './shell.js';
import { testSettingsOf } from './test-settings.js';

const COMMENT = /(^|\s)#.*/g;
const SEPARATOR = /[\n;&|()`{}]/;
/** Words that stand before a command without being it. */
const PREFIX =
  /^(if|then|elif|else|while|until|do|!|time|timeout|exec|env|command|c8|nyc|-.*|\d+\w?|\w+=.*)$/;
const RUNS_SCRIPTS = /^(npm|pnpm|yarn|run-[sp]|npm-run-all|concurrently|turbo|lerna)$/;
const INTERPRETER = /^(\.|source|python[\d.]*)$/;
const MAKEFILES = ['GNUmakefile', 'makefile', 'Makefile'];
/** Scripts that call each other from ever new folders would otherwise never end. */
const MAX_STEPS = 2000;

type Program = Extract<Step, { kind: 'program' }>;

function entryPointsOf(step: Step): string[] {
  if (step.kind === 'program') {
    const [program = '', ...args] = step.words;
    if (program === 'make') return MAKEFILES;
    const interprets = isShell(program) || INTERPRETER.test(program);
    const script = interprets ? args.filter((arg) => !arg.startsWith('-')).slice(0, 1) : [];
    return [program, ...script, ...looseWords(args.join(' ')).filter((word) => word.endsWith('.sh'))];
  }
  if (step.kind !== 'node') return [];
  const { isTest, flags, operands } = step.command;
  const onlyParses = flags.some(({ name }) => name === '--check' || name === '-c');
  const script = isTest || onlyParses ? [] : operands.slice(0, 1);
  return [...preloadedBy(flags), ...script].flatMap((path) => [path, `${path}.js`]);
}

/**
 * The scripts that a step executes, as opposed to the tests that it hands to a runner, or what it only
 * reads: a script may well lint the file that is to be mended.
 */
export function filesExecutedBy(step: Step): string[] {
  return entryPointsOf(step).map((word) => posix.join(step.cwd, word));
}

function stepsInShell(text: string, { cwd, env, via }: Program, project: Project): Step[] {
  // A `cd` may be conditional or in a subshell, so the first folder stays possible.
  let here = cwd;
  return text
    .replace(COMMENT, ' ')
    .split(SEPARATOR)
    .flatMap((fragment) => {
      const all = fragment.split(/[\s'"<>]+/).filter(Boolean);
      const start = all.findIndex((word) => !PREFIX.test(word));
      if (start === -1) return [];
      const words = all.slice(start);
      if (words[0] === 'cd') {
        here = enter(here, words[1] ?? '.');
        return [];
      }
      return [...new Set([cwd, here])].flatMap((folder) =>
        planCheck(words, project, { cwd: folder, env, via }),
      );
    });
}

function stepsInScripts({ words, cwd, env, via }: Program, project: Project, supplied: Project): Step[] {
  const loose = looseWords(words.join(' '));
  if (!RUNS_SCRIPTS.test(loose[0] ?? '')) return [];
  const names = loose.slice(1).map((word) => word.replace(/^npm:/, '').replace(/^(t|tst)$/, 'test'));
  const isCalled = picomatch(names.filter(Boolean), { nonegate: true });
  const packages = spansPackages(loose)
    ? supplied.ownPaths.filter((path) => posix.basename(path) === 'package.json')
    : loose.map((word) => posix.join(cwd, word, 'package.json')).filter((path) => supplied.has(path));

  return [...project.findUp(cwd, 'package.json').slice(0, 1), ...packages].flatMap((manifest) =>
    [...testSettingsOf(project, manifest).keys()]
      .flatMap((key) => /^scripts\.(.+)/s.exec(key)?.[1] ?? [])
      .filter((script) => isCalled(script))
      .flatMap((script) =>
        planCheck(['npm', 'run', script], project, { cwd: posix.dirname(manifest), env, via }),
      ),
  );
}

function stepsBehind(step: Program, project: Project, supplied: Project): Step[] {
  const [program = '', ...args] = step.words;
  const isShellScript = (path: string): boolean =>
    isShell(program) || path.endsWith('.sh') || /^#!.*sh\b/.test(project.text(path));
  const texts = [
    isShell(program) ? args.join(' ') : step.words.join(' '),
    ...filesExecutedBy(step)
      .filter(isShellScript)
      .map((path) => project.text(path)),
  ];
  return [
    ...texts.flatMap((text) => stepsInShell(text, step, project)),
    ...stepsInScripts(step, project, supplied),
  ];
}

/** The steps of a command in `project`. A run across workspaces is taken to reach the supplied ones. */
export function reachedSteps(command: readonly string[], project: Project, supplied = project): Step[] {
  const steps = planCheck(command, project);
  const opened = new Set<string>();
  // An array's iterator visits what is added on the way.
  for (const step of steps) {
    if (step.kind !== 'program' || steps.length > MAX_STEPS) continue;
    const key = JSON.stringify([step.cwd, step.words]);
    if (opened.has(key)) continue;
    opened.add(key);
    for (const next of stepsBehind(step, project, supplied)) steps.push(next);
  }
  return steps;
}
