/** The packages of a Node project, and what each says that it needs. */
import { posix } from 'node:path';
import { isObject, stringsIn, tableOf, type JsonObject } from '../json.js';
import { matcherOf } from './globs.js';
import type { Project } from './project.js';

export const DEPENDENCY_FIELDS = [
  'dependencies',
  'devDependencies',
  'optionalDependencies',
  'peerDependencies',
] as const;

export function manifestIn(project: Project, folder: string): JsonObject {
  return project.json(posix.join(folder, 'package.json')) ?? {};
}

/** Each dependency's name and what is asked of it, such as `^1.2.0`. */
export function dependenciesOf(
  manifest: JsonObject,
  fields: readonly string[] = DEPENDENCY_FIELDS,
): [name: string, wanted: string][] {
  return fields
    .flatMap((field) => Object.entries(tableOf(manifest[field])))
    .map(([name, wanted]) => [name, String(wanted)]);
}

/** Whether a package.json in the folder, or above it, depends on the package. */
export function declaresPackage(project: Project, folder: string, name: string): boolean {
  return project
    .findUp(folder, 'package.json')
    .some((path) => dependenciesOf(project.json(path) ?? {}).some(([declared]) => declared === name));
}

export function workspaceGlobs(project: Project, root: string): string[] {
  const { workspaces } = manifestIn(project, root);
  const { packages } = project.yaml(posix.join(root, 'pnpm-workspace.yaml'));
  return stringsIn(packages ?? (isObject(workspaces) ? workspaces.packages : workspaces));
}

/** The folders of the packages in the workspace at `root`, without the root itself. Throws `invalid_input` for a costly glob. */
export function workspaceFolders(project: Project, root: string): string[] {
  const globs = workspaceGlobs(project, root);
  const matcher = (patterns: readonly string[]): ((path: string) => boolean) =>
    matcherOf(patterns.map((glob) => posix.join(root, glob.replace(/^!/, ''), 'package.json')));
  const isIncluded = matcher(globs.filter((glob) => !glob.startsWith('!')));
  const isExcluded = matcher(globs.filter((glob) => glob.startsWith('!')));
  return project.ownPaths
    .filter((path) => path.endsWith('/package.json') && isIncluded(path) && !isExcluded(path))
    .map((path) => posix.dirname(path))
    .filter((folder) => folder !== root);
}

/** The folder in which the dependencies of `folder` are installed: its workspace's root, or its package. */
export function installRootOf(project: Project, folder: string): string | undefined {
  const [nearest, ...above] = project.findUp(folder, 'package.json').map((path) => posix.dirname(path));
  if (nearest === undefined) return undefined;
  return above.find((root) => workspaceFolders(project, root).includes(nearest)) ?? nearest;
}
