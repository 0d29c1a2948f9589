/** What a Python project says of itself, read without running any of it. */
import { posix } from 'node:path';
import { stringsIn, tableOf, type JsonObject } from '../json.js';
import { matcherOf } from './globs.js';
import { readIni } from './ini.js';
import { foldersUpFrom, isWithin, type Project } from './project.js';

export interface PythonPackage {
  readonly folder: string;
  readonly name: string | undefined;
  readonly version: string;
  /** The folders from which its modules are imported. */
  readonly sources: readonly string[];
  readonly entryPoints: Readonly<Record<string, Record<string, string>>>;
}

const PACKAGE_FILES = ['pyproject.toml', 'setup.py', 'setup.cfg'];

/** The value at a dotted path of tables, such as `tool.uv.workspace`. */
export function valueAt(table: JsonObject, path: string): unknown {
  return path.split('.').reduce<unknown>((value, key) => tableOf(value)[key], table);
}

/** The folders of the members of the uv workspace at `root`. Throws `invalid_input` for a costly glob. */
function membersOf(project: Project, root: string): string[] {
  const pyproject = project.toml(posix.join(root, 'pyproject.toml'));
  const matcher = (key: string): ((path: string) => boolean) =>
    matcherOf(stringsIn(valueAt(pyproject, key)).map((glob) => posix.join(root, glob, 'pyproject.toml')));
  const [isMember, isExcluded] = [matcher('tool.uv.workspace.members'), matcher('tool.uv.workspace.exclude')];
  return project.ownPaths
    .filter((path) => isMember(path) && !isExcluded(path))
    .map((path) => posix.dirname(path));
}

/** The nearest folder with a manifest, or the root of its workspace. */
export function pythonRootOf(project: Project, cwd: string): string | undefined {
  const [nearest, ...above] = foldersUpFrom(cwd).filter((folder) =>
    [...PACKAGE_FILES, 'requirements.txt'].some((name) => project.has(posix.join(folder, name))),
  );
  return nearest && (above.find((root) => membersOf(project, root).includes(nearest)) ?? nearest);
}

function textsOf(table: unknown): Record<string, string> {
  return Object.fromEntries(Object.entries(tableOf(table)).map(([key, value]) => [key, String(value)]));
}

function packageIn(project: Project, folder: string): PythonPackage {
  const text = (name: string): string => project.text(posix.join(folder, name));
  const pyproject = project.toml(posix.join(folder, 'pyproject.toml'));
  const config = readIni(text('setup.cfg'));
  const field = (name: string, shape: RegExp): string | undefined =>
    [
      ...stringsIn([valueAt(pyproject, `project.${name}`), valueAt(pyproject, `tool.poetry.${name}`)]),
      config.get('metadata')?.[name],
      new RegExp(`\\b${name}\\s*=\\s*['"]([^'"]+)`).exec(text('setup.py'))?.[1],
      new RegExp(`^${name}: (.+)`, 'im').exec(text('PKG-INFO'))?.[1],
    ].find((value) => value !== undefined && shape.test(value));

  const declared = [
    ...stringsIn([
      tableOf(valueAt(pyproject, 'tool.setuptools.package-dir'))[''],
      valueAt(pyproject, 'tool.setuptools.packages.find.where'),
    ]),
    /^\s*=\s*(\S+)/.exec(config.get('options')?.package_dir ?? '')?.[1],
    /package_dir\s*=\s*\{\s*(?:''|"")\s*:\s*['"]([^'"]+)/.exec(text('setup.py'))?.[1],
  ];
  const sources = [...declared, 'src', '.']
    .flatMap((name) => (name === undefined ? [] : posix.join(folder, name)))
    .filter((source) => project.ownPaths.some((path) => isWithin(source, path) && path.endsWith('.py')));

  const groups = {
    ...tableOf(valueAt(pyproject, 'project.entry-points')),
    console_scripts: valueAt(pyproject, 'project.scripts') ?? valueAt(pyproject, 'tool.poetry.scripts'),
  };
  return {
    folder,
    name: field('name', /^[\w.-]+$/),
    version: field('version', /^\d[\w.+!]*$/) ?? '0.0.0',
    sources: [...new Set(sources)],
    entryPoints: Object.fromEntries(Object.entries(groups).map(([name, table]) => [name, textsOf(table)])),
  };
}

/** The package at `root`, which need have no manifest, and the members of its workspace. */
export function pythonPackagesOf(project: Project, root: string): PythonPackage[] {
  return [...new Set([root, ...membersOf(project, root)])].map((folder) => packageIn(project, folder));
}
