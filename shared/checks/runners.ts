import { posix } from 'node:path';
import { spansPackages } from './package-command.js';
import type { Project } from './project.js';
import { looseWords } from './shell.js';
import { declaresNodeTests, runsUnittest } from './test-files.js';
import { workspaceFolders } from './workspaces.js';

export const FRAMEWORKS = ['vitest', 'jest', 'mocha'] as const;
export const PYTHON_RUNNERS = ['pytest', 'unittest'] as const;

/** A test runner that comes as a Node package. */
export type Framework = (typeof FRAMEWORKS)[number];
export type Runner = 'node:test' | Framework | (typeof PYTHON_RUNNERS)[number];

export function isFramework(name: string): name is Framework {
  return FRAMEWORKS.some((framework) => framework === name);
}

export function isPython(program: string): boolean {
  return /(^|\/)python[\d.]*$/.test(program);
}

const COMMENT_OR_ECHO = /(^|\s)#.*|\becho\b[^\n;&|]*/g;
const MANAGER_CALL = /\b(?:npm|pnpm|yarn|turbo|lerna|run-[sp]|npm-run-all)\s[^\n;&|]*/g;

function runnerNamedBy(words: readonly string[], cwd: string, project: Project): Runner | undefined {
  const paths = words.map((word) => posix.join(cwd, word));
  const runsNode = words.some((word) => /(^|\/)(node|tsx)$/.test(word));
  const namesTests = words.includes('--test') || paths.some((path) => declaresNodeTests(project, path));
  if (runsNode && namesTests) return 'node:test';
  if (words.some((word) => /(^|\/bin\/)py\.?test$/.test(word))) return 'pytest';

  const startsUnittest = (word: string, index: number): boolean =>
    isPython(word) && (words.includes('unittest', index) || runsUnittest(project, paths[index + 1] ?? ''));
  if (words.some(startsUnittest)) return 'unittest';
  return words.map((word) => word.replace(/^.*\.bin\//, '').replace(/^_/, '')).find(isFramework);
}

/** The text of each package script that shell text may call. */
function scriptsCalledBy(text: string, cwd: string, project: Project): string[] {
  const [manifest = 'package.json'] = project.findUp(cwd, 'package.json');
  return [...text.matchAll(MANAGER_CALL)].flatMap(([call]) => {
    const words = looseWords(call);
    const manifests = spansPackages(words)
      ? workspaceFolders(project, posix.dirname(manifest)).map((folder) => `${folder}/package.json`)
      : [manifest];
    return manifests.flatMap((path) => words.slice(1).flatMap((name) => project.script(path, name) ?? []));
  });
}

/** The runner that shell text names, directly or in the package scripts and shell scripts that it calls. */
export function runnerMentionedIn(text: string, cwd: string, project: Project): Runner | undefined {
  // A set's iterator visits what is added on the way, and each text only once.
  const texts = new Set([text]);

  for (const next of texts) {
    const script = next.replace(COMMENT_OR_ECHO, ' ');
    const words = looseWords(script);
    const runner = runnerNamedBy(words, cwd, project);
    if (runner) return runner;

    for (const called of scriptsCalledBy(script, cwd, project)) texts.add(called);
    for (const word of words.filter((each) => each.endsWith('.sh')))
      texts.add(project.text(posix.join(cwd, word)));
  }
  return undefined;
}
