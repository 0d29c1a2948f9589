/** The dependencies that manifests declare, and the versions that lockfiles pin. */
import { posix } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { isDependency } from '../checks/project.js';
import { parseJson, tableAt, type JsonObject } from '../json.js';
import type { Source } from './source.js';

interface Named {
  /** Spelt as OSV spells it. */
  readonly ecosystem: 'npm' | 'PyPI';
  readonly name: string;
  /** The manifest or lockfile that names it. */
  readonly path: string;
}

export interface Dependency extends Named {
  readonly range: string;
}

export interface Release extends Named {
  readonly version: string;
}

const MANIFEST = /(^|\/)(package\.json|pyproject\.toml|requirements[^/]*\.txt)$/;
const LOCKFILE = /(^|\/)(package-lock\.json|pnpm-lock\.yaml|(yarn|uv|poetry)\.lock)$/;
const NPM_FIELDS = ['dependencies', 'devDependencies', 'optionalDependencies'];
const REQUIREMENT = /^([A-Za-z0-9][\w.-]*)(?: *\[[^\]]*\])? *([<>=!~][^;#\\]*|@.*)?(?:[;#\\].*)?$/s;

export const isManifest = (path: string): boolean => MANIFEST.test(path) && !isDependency(path);
export const isLockfile = (path: string): boolean => LOCKFILE.test(path) && !isDependency(path);

/** Empty for a file that does not parse, which the validator reports. */
export function readTable({ path, text }: Source): JsonObject {
  if (path.endsWith('.json')) return tableAt(parseJson(text));
  try {
    return parseToml(text);
  } catch {
    return {};
  }
}

export const pythonName = (name: string): string => name.toLowerCase().replace(/[-_.]+/g, '-');

function requirementsOf(source: Source): unknown[] {
  if (source.path.endsWith('.txt')) return source.text.split('\n');
  const table = readTable(source);
  const groups = [tableAt(table, 'project', 'optional-dependencies'), tableAt(table, 'dependency-groups')];
  return [tableAt(table, 'project').dependencies, ...groups.flatMap((group) => Object.values(group))].flat();
}

export function dependenciesOf(manifest: Source): Dependency[] {
  const { path } = manifest;
  if (path.endsWith('.json')) {
    const table = readTable(manifest);
    return NPM_FIELDS.flatMap((field) => Object.entries(tableAt(table, field))).flatMap(([name, range]) =>
      typeof range === 'string' ? [{ ecosystem: 'npm', name, range, path }] : [],
    );
  }
  return requirementsOf(manifest).flatMap((line) => {
    const [, name, range = ''] = (typeof line === 'string' && REQUIREMENT.exec(line.trim())) || [];
    return name ? [{ ecosystem: 'PyPI', name: pythonName(name), range: range.trim(), path }] : [];
  });
}

type Pin = readonly [name: unknown, version: unknown];

const pinsMatching = (text: string, pattern: RegExp): Pin[] =>
  [...text.matchAll(pattern)].map(([, name, version]) => [name, version]);

/** Lockfiles are long, and written by programs in one layout, so most are read by pattern rather than parsed. */
function pinsOf(source: Source): Pin[] {
  const text = source.text.replaceAll('\r\n', '\n');
  switch (posix.basename(source.path)) {
    case 'package-lock.json':
      return Object.entries(tableAt(readTable(source), 'packages'))
        .filter(([folder]) => isDependency(folder))
        .map(([folder, entry]) => [
          tableAt(entry).name ?? folder.split('node_modules/').at(-1),
          tableAt(entry).version,
        ]);
    case 'pnpm-lock.yaml':
      return pinsMatching(text, /^ {2}'?\/?(@?[^@\s']+)@(\d[^\s:'(]*)/gm);
    case 'yarn.lock':
      return pinsMatching(text, /^"?(@?[^@\s"]+)@(?!workspace:).*\n {2}version:? "?([^\s"]+)/gm);
    case 'uv.lock':
    case 'poetry.lock':
      return pinsMatching(text, /^name = "(.+)"\nversion = "(.+)"$(?!\nsource = \{ (?:editable|virtual))/gm);
    default:
      return dependenciesOf(source).map(({ name, range }) => [
        name,
        /^(?:==? *)?(\d+\.\d[\w.+-]*)$/.exec(range)?.[1],
      ]);
  }
}

/** The exact versions that a lockfile or a manifest names. */
export function releasesOf(source: Source): Release[] {
  const { path } = source;
  const ecosystem = /(\.json|\.yaml|yarn\.lock)$/.test(path) ? 'npm' : 'PyPI';
  return pinsOf(source).flatMap(([name, version]) =>
    typeof name === 'string' && typeof version === 'string' ? [{ ecosystem, name, version, path }] : [],
  );
}
