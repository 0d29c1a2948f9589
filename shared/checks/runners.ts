import { posix } from 'node:path';
import type { Project } from './project.js';
import { looseWords } from './shell.js';
import { declaresNodeTests } from './test-files.js';

const FRAMEWORKS = ['vitest', 'jest', 'mocha'] as const;

/** A test runner that comes as a package. */
export type Framework = (typeof FRAMEWORKS)[number];
export type Runner = 'node:test' | Framework;

export function isFramework(name: string): name is Framework {
  return FRAMEWORKS.some((framework) => framework === name);
}

const COMMENT_OR_ECHO = /(^|\s)#.*|\becho\b[^\n;&|]*/g;
const SCRIPT_CALL = /\b(?:npm|pnpm|yarn)\s+(?:-\S+\s+)*(?:run\s+)?([\w:.-]+)/g;

/** The runner that shell text names, directly or in the package scripts and shell scripts that it calls. */
export function runnerMentionedIn(text: string, cwd: string, project: Project): Runner | undefined {
  const [manifest = ''] = project.findUp(cwd, 'package.json');
  // A set's iterator visits what is added on the way, and each text only once.
  const texts = new Set([text]);

  for (const next of texts) {
    const script = next.replace(COMMENT_OR_ECHO, ' ');
    const words = looseWords(script);
    const paths = words.map((word) => posix.join(cwd, word));

    const runsNode = words.some((word) => /(^|\/)(node|tsx)$/.test(word));
    const namesTests = words.includes('--test') || paths.some((path) => declaresNodeTests(project, path));
    if (runsNode && namesTests) return 'node:test';
    const framework = words.map((word) => word.replace(/.*\.bin\//, '')).find(isFramework);
    if (framework) return framework;

    for (const [, name = ''] of script.matchAll(SCRIPT_CALL)) texts.add(project.script(manifest, name) ?? '');
    for (const path of paths.filter((file) => file.endsWith('.sh'))) texts.add(project.text(path));
  }
  return undefined;
}
