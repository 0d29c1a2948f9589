/** Builds a repository's packages with their own tools, in dependency order, and only where something changed. */
import { posix } from 'node:path';
import { isLockfile } from '../analysis/dependencies.js';
import { isPackageManifest, packagesOf, type BuildStep, type Package } from '../analysis/packages.js';
import { foldersUpFrom, isWithin } from '../checks/project.js';
import { quote } from '../checks/shell.js';
import { kindOfFile } from '../domain/paths.js';
import { loadFiles } from '../workspace/files.js';
import {
  changedPaths,
  hashOfFiles,
  withChanges,
  type Change,
  type Checkout,
} from '../workspace/workspace.js';
import type { AgentContext } from './context.js';
import { ownCheck, suppliedVersions } from './project-checks.js';
import { filesWhere, readTexts } from './texts.js';
import { execute, keepFiles, listed } from './tools/commands.js';
import { ToolError, type ToolResult } from './tools/tool.js';

/** A call is journaled only when it ends, so a long build ends early and goes on in the next. */
const PAUSE_AFTER_MS = 120_000;
/** Settings that packages inherit from a folder above them. */
const SHARED_SETTINGS = /^(\.|package\.json$|pyproject\.toml$|tsconfig|.*\.config\.)/;

/** A package's `build` reads its own files. Its other tools, above all a root's, also go over the packages inside it. */
type Scope = 'own' | 'nested';

const keyOf = ({ folder }: Package, scope: Scope): string => (scope === 'own' ? folder : `${folder}/**`);

export async function readPackages(context: AgentContext): Promise<Package[]> {
  const manifests = await readTexts(context, filesWhere(context, isPackageManifest));
  return packagesOf(manifests, (path) => context.copy.files.has(path));
}

class Builder {
  readonly lines: string[] = [];
  readonly changes: Change[] = [];
  readonly built: Record<string, string> = {};
  denial: ToolResult['denial'];
  readonly #byFolder: ReadonlyMap<string, Package>;
  readonly #earlier: ReadonlyMap<string, string>;
  #files: Checkout['files'];

  constructor(
    private readonly context: AgentContext,
    private readonly packages: readonly Package[],
    /** What the task has changed, or undefined to treat everything as changed. */
    private readonly changed: ReadonlySet<string> | undefined,
  ) {
    this.#byFolder = new Map(packages.map((one) => [one.folder, one]));
    this.#earlier = new Map(context.history.flatMap(({ built = {} }) => Object.entries(built)));
    this.#files = context.copy.files;
  }

  async run(): Promise<void> {
    const { phrase } = this.context;
    const failed = new Set<Package>();
    const skipped: string[] = [];
    const pauseAtMs = performance.now() + PAUSE_AFTER_MS;

    for (const one of this.packages) {
      const steps = this.#dueIn(one);
      if (!steps) {
        skipped.push(one.name);
      } else if (this.#upstreamOf(one).some((other) => failed.has(other))) {
        this.lines.push(phrase('build_held_back', { name: one.name }));
      } else if (performance.now() > pauseAtMs) {
        this.lines.push(phrase('build_paused'));
        return;
      } else if (!(await this.#build(one, steps))) {
        failed.add(one);
      }
    }
    if (skipped.length > 0) this.lines.push(phrase('build_unchanged', { names: listed(skipped) }));
  }

  /** Undefined if nothing that it reads has changed. */
  #dueIn(target: Package): readonly BuildStep[] | undefined {
    if (this.#isStale(target, 'own')) return target.steps;
    const steps = target.steps.filter(({ stage }) => stage !== 'build');
    return steps.length > 0 && this.#isStale(target, 'nested') ? steps : undefined;
  }

  #isStale(target: Package, scope: Scope): boolean {
    const isAffected = !this.changed || [...this.changed].some(this.#inputsOf(target, scope));
    return isAffected && this.#earlier.get(keyOf(target, scope)) !== this.#hashOf(target, scope);
  }

  /** All that it needs, however indirectly. */
  #upstreamOf(target: Package): Package[] {
    const folders = new Set(target.needs);
    for (const folder of folders)
      for (const next of this.#byFolder.get(folder)?.needs ?? []) folders.add(next);
    return this.packages.filter((one) => one !== target && folders.has(one.folder));
  }

  #inputsOf(target: Package, scope: Scope): (path: string) => boolean {
    const folders = new Set([target, ...this.#upstreamOf(target)].map(({ folder }) => folder));
    const above = foldersUpFrom(target.folder);
    return (path) => {
      if (kindOfFile(path) === 'prose') return false;
      if (scope === 'nested' && isWithin(target.folder, path)) return true;
      const parents = foldersUpFrom(posix.dirname(path));
      if (folders.has(parents.find((folder) => this.#byFolder.has(folder)) ?? '')) return true;
      return (
        above.includes(posix.dirname(path)) &&
        (isLockfile(path) || SHARED_SETTINGS.test(posix.basename(path)))
      );
    };
  }

  #hashOf(target: Package, scope: Scope): string {
    const isInput = this.#inputsOf(target, scope);
    return hashOfFiles(new Map([...this.#files].filter(([path]) => isInput(path))));
  }

  async #build(target: Package, steps: readonly BuildStep[]): Promise<boolean> {
    const { name } = target;
    if (steps.length === 0) this.lines.push(this.context.phrase('build_no_steps', { name }));
    for (const step of steps) if (!(await this.#runStep(target, step))) return false;
    for (const scope of ['own', 'nested'] as const)
      this.built[keyOf(target, scope)] = this.#hashOf(target, scope);
    return true;
  }

  /** The sandbox supplies the built workspace packages that this one loads, from its cache where it can. */
  async #runStep(target: Package, { stage, command }: BuildStep): Promise<boolean> {
    const { context } = this;
    const files = await loadFiles(context.execution.contents, this.#files);
    const script = target.folder === '.' ? command : `cd ${quote(target.folder)} && ${command}`;
    const check = ownCheck(context, stage, ['sh', '-c', script]);
    const { result, produced } = await execute(context, check, files);
    const values = { name: target.name, command, reason: result.reason ?? '', output: result.output };
    this.lines.push(context.phrase(result.passed ? 'build_step_passed' : 'build_step_failed', values));
    if (!result.passed) return false;

    // A formatter goes over the whole package, but the patch should hold only what the task touched.
    const isKept = (path: string): boolean =>
      this.#files.has(path) && (stage === 'build' || (this.changed?.has(path) ?? true));
    const { changes, remarks, denial } = await keepFiles(
      context,
      produced.filter(({ path }) => isKept(path)),
    );
    this.changes.push(...changes);
    this.denial ??= denial;
    this.lines.push(...remarks);
    this.#files = withChanges(this.#files, changes);
    return true;
  }
}

export async function buildPackages(context: AgentContext, all: boolean): Promise<ToolResult> {
  const packages = await readPackages(context);
  if (packages.length === 0)
    throw new ToolError('There is no package.json or pyproject.toml, so nothing says how to build.');
  // Whoever asks for a build of a project that nobody has changed means all of it.
  const changed = changedPaths(await suppliedVersions(context), context.copy.files);
  const builder = new Builder(context, packages, all || changed.length === 0 ? undefined : new Set(changed));
  await builder.run();
  const { lines, changes, built, denial } = builder;
  return { text: lines.join('\n'), changes, built, denial };
}
