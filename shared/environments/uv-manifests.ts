/** Writes a uv project's manifests afresh, with nothing in them that could be built or that names a host. */
import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { stringify as toToml } from 'smol-toml';
import type { Project } from '../checks/project.js';
import { pythonPackagesOf, valueAt } from '../checks/python-project.js';
import { stringsIn, tableOf, type JsonObject } from '../json.js';
import type { FileContent } from '../ports/checks.js';
import { textFile, unsupported, type Install } from './install.js';
import { pyprojectGroups } from './python-manifests.js';
import { normalName, parseRequirement } from './python-requirements.js';

/** Stands in for a version that only a build could tell. */
export const UNKNOWN_VERSION = '0.0.0.dev0';

const PROJECT_KEY = /^(name|version|requires-python|(optional-)?dependencies)$/;
const UV_KEY =
  /^(workspace|package|(dev|constraint|override)-dependencies|default-groups|(required-)?environments|conflicts|exclude-newer|resolution|prerelease)$/;
const FOREIGN_SOURCE =
  /\b(?:git|path|directory) = "[^"]*"|source = \{ url = "[^"]*"|\b(?:editable|virtual) = "(?=\/|[^"]*\.\.)[^"]*"/;

function pick(table: unknown, keys: RegExp): JsonObject {
  return Object.fromEntries(Object.entries(tableOf(table)).filter(([key]) => keys.test(key)));
}

function stage(project: Project, folder: string): FileContent {
  const path = posix.join(folder, 'pyproject.toml');
  const pyproject = project.toml(path);
  const uv = pick(valueAt(pyproject, 'tool.uv'), UV_KEY);
  const pinned = stringsIn([uv['constraint-dependencies'], uv['override-dependencies']]);
  for (const line of [...pyprojectGroups(project, folder).flatMap(([, lines]) => lines), ...pinned])
    parseRequirement(line, path);
  const stray = stringsIn(uv.workspace).find((glob) => /\.\.|^\//.test(glob));
  if (stray !== undefined) throw unsupported(path, stray);

  const sources = Object.entries(tableOf(valueAt(pyproject, 'tool.uv.sources'))).flatMap(([name, source]) => {
    if (tableOf(source).workspace === true) return [[name, { workspace: true }] as const];
    // There is one index, the deployment's.
    if ([source].flat().every((each) => 'index' in tableOf(each))) return [];
    throw unsupported(path, `${name} = ${JSON.stringify(source)}`);
  });
  const staged = {
    ...('project' in pyproject && {
      project: { version: UNKNOWN_VERSION, ...pick(pyproject.project, PROJECT_KEY) },
    }),
    // uv locks a package differently if it has a backend at all.
    ...('build-system' in pyproject && {
      'build-system': { requires: [], 'build-backend': 'muster_builds_nothing' },
    }),
    ...pick(pyproject, /^dependency-groups$/),
    tool: { uv: { ...uv, sources: Object.fromEntries(sources) } },
  };
  return textFile(path, toToml(staged));
}

function isLockCurrent(project: Project, root: string): boolean {
  const locked = [project.toml(posix.join(root, 'uv.lock')).package].flat().map(tableOf);
  const label = (name: string, versions: string): string => `${name} ${versions.split(',').sort().join()}`;

  return pythonPackagesOf(project, root).every(({ folder, name }) => {
    if (name === undefined) return true;
    const metadata = tableOf(locked.find((entry) => entry.name === normalName(name))?.metadata);
    const recorded = [metadata['requires-dist'] ?? [], ...Object.values(tableOf(metadata['requires-dev']))]
      .flat()
      .map(tableOf)
      .map((entry) => label(String(entry.name), stringsIn(entry.specifier).join()));
    const declared = pyprojectGroups(project, folder)
      .flatMap(([, lines]) => lines.map((line) => parseRequirement(line, 'pyproject.toml')))
      .map((requirement) => label(requirement.name, requirement.versions));
    return isDeepStrictEqual(new Set(recorded), new Set(declared));
  });
}

/** Undefined unless the project has a uv.lock. Throws `invalid_input` for what cannot be installed safely. */
export function uvInstallOf(project: Project, root: string): Install | undefined {
  const lockfile = project.file(posix.join(root, 'uv.lock'));
  if (!lockfile) return undefined;
  const [foreign] = FOREIGN_SOURCE.exec(project.text(lockfile.path)) ?? [];
  if (foreign !== undefined) throw unsupported(lockfile.path, foreign);

  const manifests = pythonPackagesOf(project, root).map(({ folder }) => stage(project, folder));
  return { manager: 'uv', root, isLocked: isLockCurrent(project, root), files: [...manifests, lockfile] };
}
