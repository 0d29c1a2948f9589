/** Which files import which. It reads by pattern, which is fast enough for a whole repository. */
import { posix } from 'node:path';
import { jsonrepair } from 'jsonrepair';
import { packageNameOf } from '../checks/imports.js';
import { foldersUpFrom } from '../checks/project.js';
import { parseJson, tableAt } from '../json.js';
import type { Package } from './packages.js';
import { languageOf, type Source } from './source.js';

const JAVASCRIPT_IMPORT = /\b(?:from|import|require)\s{0,9}(?:\(\s{0,80})?['"]([^'"\n]{1,300})['"]/g;
const PYTHON_IMPORT = /^[ \t]*(?:from +([\w.]+) +)?import +(\([^()]*\)|(?:\\\r?\n|[^\n#;])+)/gm;
const EXTENSIONS = ['.ts', '.tsx', '.mts', '.cts', '.js', '.jsx', '.mjs', '.cjs'];

/** One of a tsconfig.json's `paths`. */
interface Alias {
  readonly folder: string;
  readonly pattern: string;
  readonly target: string;
}

function aliasesOf({ path, text }: Source): Alias[] {
  let options;
  try {
    options = tableAt(parseJson(jsonrepair(text)), 'compilerOptions');
  } catch {
    return [];
  }
  const folder = posix.dirname(path);
  const base = posix.join(folder, typeof options.baseUrl === 'string' ? options.baseUrl : '.');
  const paths = { ...tableAt(options, 'paths'), ...('baseUrl' in options && { '*': ['*'] }) };
  return Object.entries(paths).flatMap(([pattern, targets]) =>
    [targets]
      .flat()
      .filter((target) => typeof target === 'string')
      .map((target) => ({ folder, pattern, target: posix.join(base, target) })),
  );
}

export class ImportGraph {
  readonly #importers = new Map<string, Set<string>>();
  readonly #packages: ReadonlyMap<string, Package>;
  readonly #aliases: readonly Alias[];

  constructor(
    private readonly has: (path: string) => boolean,
    packages: readonly Package[],
    tsconfigs: readonly Source[],
  ) {
    this.#packages = new Map(packages.map((one) => [one.name, one]));
    this.#aliases = tsconfigs.flatMap(aliasesOf);
  }

  add(source: Source): void {
    const imported =
      languageOf(source.path) === 'python' ? this.#pythonImports(source) : this.#javascriptImports(source);
    for (const path of imported) {
      if (path !== source.path)
        this.#importers.set(path, (this.#importers.get(path) ?? new Set()).add(source.path));
    }
  }

  importersOf(path: string): string[] {
    return [...(this.#importers.get(path) ?? [])].sort();
  }

  /** The other files that a change to these can reach. */
  impactOf(paths: readonly string[]): { direct: string[]; indirect: string[] } {
    const own = new Set(paths);
    const direct = new Set(paths.flatMap((path) => this.importersOf(path)).filter((path) => !own.has(path)));
    const reached = new Set(direct);
    for (const path of reached) for (const importer of this.importersOf(path)) reached.add(importer);
    return {
      direct: [...direct],
      indirect: [...reached].filter((path) => !own.has(path) && !direct.has(path)),
    };
  }

  #javascriptImports({ path, text }: Source): string[] {
    return [...text.matchAll(JAVASCRIPT_IMPORT)].flatMap(([, specifier = '']) => {
      for (const target of this.#targetsOf(specifier, path)) {
        const stem = target.replace(/(\.d)?\.[cm]?[jt]sx?$|\/$/, '');
        const names = [stem, posix.join(stem, 'index')].flatMap((name) =>
          EXTENSIONS.map((end) => name + end),
        );
        const found = [target, ...names].find(this.has);
        if (found) return [found];
      }
      return [];
    });
  }

  #targetsOf(specifier: string, importer: string): string[] {
    if (/^\.\.?(\/|$)/.test(specifier)) return [posix.join(posix.dirname(importer), specifier)];
    const folders = foldersUpFrom(posix.dirname(importer));
    const aliased = this.#aliases.flatMap(({ folder, pattern, target }) => {
      const prefix = pattern.replace(/\*$/, '');
      const matches = prefix === pattern ? specifier === pattern : specifier.startsWith(prefix);
      return matches && folders.includes(folder)
        ? [target.split('*').join(specifier.slice(prefix.length))]
        : [];
    });
    const sibling = this.#packages.get(packageNameOf(specifier) ?? '');
    if (!sibling) return aliased;
    const inner = specifier.slice(sibling.name.length + 1);
    // A manifest names what the build will write, and the source lies at the same place under src.
    const entries = inner
      ? []
      : sibling.entries.flatMap((entry) => [entry, entry.replace(/\b(dist|build|lib)\//, 'src/')]);
    return [
      ...aliased,
      ...entries,
      posix.join(sibling.folder, inner),
      posix.join(sibling.folder, 'src', inner),
    ];
  }

  #pythonImports({ path, text }: Source): string[] {
    const folders = foldersUpFrom(posix.dirname(path));
    const tops = [...folders, ...[...this.#packages.values()].map(({ folder }) => folder)];
    const roots = tops
      .filter((top) => !this.has(posix.join(top, '__init__.py')))
      .flatMap((top) => [top, posix.join(top, 'src')]);
    return [...text.matchAll(PYTHON_IMPORT)].flatMap(([, from = '', list = '']) => {
      const module = from.replace(/^\.+/, '');
      const level = from.length - module.length;
      const bases = level > 0 ? folders.slice(level - 1, level) : roots;
      const names = list
        .replace(/#.*/g, '')
        .split(',')
        .flatMap((item) => /[\w.]+/.exec(item)?.[0] ?? []);
      // `from a import b` loads `a`, and `a.b` too if that is a module.
      return [...(from ? [module] : []), ...names.map((name) => `${module}.${name}`)].flatMap((dotted) => {
        const stems = bases.map((base) => posix.join(base, ...dotted.split('.')));
        return stems.flatMap((stem) => [`${stem}.py`, posix.join(stem, '__init__.py')]).find(this.has) ?? [];
      });
    });
  }
}
