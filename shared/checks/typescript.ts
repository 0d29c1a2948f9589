/**
 * Makes TypeScript runnable by writing `x.ts.mjs` beside each `x.ts`, and pointing imports at it.
 * A loader would be neater, but on Node 20 it needs a worker thread, which undoes the permission model.
 */
import { posix } from 'node:path';
import { runInNewContext } from 'node:vm';
import { transform, type Transform } from 'sucrase';
import { messageOf } from '../errors.js';
import type { FileContent } from '../ports/checks.js';
import { isTypeScript, runnablePath, withSourceNames } from './compiled-names.js';
import { importsOf } from './imports.js';
import { preloadedBy } from './node-command.js';
import type { Step } from './plan.js';
import { isDependency, type FileProblem, type Project } from './project.js';
import { selectAllTests } from './test-files.js';

const JAVASCRIPT = /\.[cm]?js$/;
const PARSE_TIMEOUT_MS = 2000;

export interface Compilation {
  /** To be written over the project's files. */
  readonly files: readonly FileContent[];
  /** Files that did not parse. They matter only if the check loads them. */
  readonly errors: readonly FileProblem[];
}

/** Throws on bad syntax. Line numbers are kept. */
export function stripTypes(path: string, source: string): string {
  const transforms: Transform[] = path.endsWith('.cts') ? ['typescript', 'imports'] : ['typescript'];
  const strip = (): string => transform(source, { transforms, disableESTransforms: true }).code;
  // The parser backtracks, so some short inputs take it for ever. Only `vm` can interrupt it.
  return runInNewContext('strip()', { strip }, { timeout: PARSE_TIMEOUT_MS }) as string;
}

/** The specifier of the TypeScript file that an import means, as `tsc` would resolve it. */
function sourceSpecifier(project: Project, importer: string, specifier: string): string | undefined {
  if (!/^\.\.?(\/|$)/.test(specifier)) return undefined;
  const exists = (candidate: string): boolean => project.has(posix.join(posix.dirname(importer), candidate));
  const found = [specifier, specifier.replace(/js$/, 'ts'), `${specifier}.ts`, `${specifier}/index.ts`].find(
    exists,
  );
  return found !== undefined && isTypeScript(found) ? found : undefined;
}

function redirectImports(project: Project, path: string, code: string): string {
  return importsOf(code).reduceRight((text, { specifier, start, end }) => {
    const source = sourceSpecifier(project, path, specifier);
    return source ? text.slice(0, start) + JSON.stringify(runnablePath(source)) + text.slice(end) : text;
  }, code);
}

function filesImportedBy(project: Project, path: string, code: string): string[] {
  return importsOf(code)
    .filter(({ specifier }) => specifier.startsWith('.'))
    .map(({ specifier }) => sourceSpecifier(project, path, specifier) ?? specifier)
    .map((specifier) => posix.join(posix.dirname(path), specifier))
    .flatMap((target) => [target, `${target}.js`, `${target}/index.js`]);
}

/** Compiles the entry points and all that they import, so the cost follows the check and not the project. */
export function compileTypeScript(project: Project, entryPoints: readonly string[]): Compilation {
  const files: FileContent[] = [];
  const errors: FileProblem[] = [];
  if (!project.ownPaths.some(isTypeScript)) return { files, errors };

  // A set's iterator visits what is added on the way.
  const reached = new Set(entryPoints);
  for (const path of reached) {
    if (!project.has(path) || isDependency(path) || !(isTypeScript(path) || JAVASCRIPT.test(path))) continue;
    // A file that took a compiled name must not stand in for the source.
    if (withSourceNames(path) !== path) continue;
    try {
      const source = project.text(path);
      const stripped = isTypeScript(path) ? stripTypes(path, source) : source;
      for (const imported of filesImportedBy(project, path, stripped)) reached.add(imported);
      const code = redirectImports(project, path, stripped);
      if (code === source && !isTypeScript(path)) continue;
      files.push({ path: runnablePath(path), bytes: Buffer.from(code), executable: true });
    } catch (error) {
      errors.push({ path, message: messageOf(error) });
    }
  }
  return { files, errors };
}

/** The files that the `node` steps start with. */
export function entryPointsOf(steps: readonly Step[], project: Project): string[] {
  return steps.flatMap((step) => {
    if (step.kind !== 'node') return [];
    const { isTest, flags, operands } = step.command;
    // A script may load any file that it is given, as a test runner does.
    const named = [...preloadedBy(flags), ...operands].map((word) => posix.join(step.cwd, word));
    return isTest ? [...named, ...selectAllTests(project.ownPaths, step.cwd, operands)] : named;
  });
}
