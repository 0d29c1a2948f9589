/** Writes a Node project's manifests afresh, with only what says which packages it needs. */
import { posix } from 'node:path';
import { stringify as toYaml } from 'yaml';
import { isWithin, type Project } from '../checks/project.js';
import {
  DEPENDENCY_FIELDS,
  dependenciesOf,
  manifestIn,
  workspaceFolders,
  workspaceGlobs,
} from '../checks/workspaces.js';
import { MusterError } from '../errors.js';
import { stringsIn, tableOf, type JsonObject } from '../json.js';
import type { FileContent } from '../ports/checks.js';
import { textFile, unsupported, type Install, type NodeManager } from './install.js';
import { isLockCurrent, lockfileIn, managerOf } from './node-lockfiles.js';
import { readNpmrc } from './registries.js';

const MANIFEST_KEYS = [
  ...DEPENDENCY_FIELDS,
  ...'name version private license bin funding workspaces peerDependenciesMeta overrides resolutions'.split(
    ' ',
  ),
];
/** Settings that shape the tree. Any other might name a host, a program or a folder. */
const SHAPING =
  /^(packages|catalogs?|overrides|package-?extensions|peerDependencyRules|patchedDependencies|ignoredOptionalDependencies|(legacy|strict)-?peer-?dep(endencie)?s|auto-?install-?peers|dedupe-?peer-?dependents|(shamefully-?)?hoist|(public-?)?hoist-?pattern(\[\])?|(link|prefer)-?workspace-?packages|exclude-?links-?from-?lockfile|node-?linker|nmHoistingLimits|compressionLevel|lockfile-version)$/i;
const FROM_REGISTRY = /^(npm:(@[\w.~-]+\/)?|workspace:|catalog:|\$(@[\w.~-]+\/)?)?(?!\.)[^:/\\]*$/;
const PATCHED = /^patch:(@[\w.~-]+\/)?[\w.~-]+@(npm%3A|npm:)?[^:/%#]+#(~\/|\.\/)?(?!.*\.\.)[\w.@][\w.@/+-]*$/;
const LOCAL = /^(?:file:|link:|portal:|workspace:|(?=\.))(.*)/;
const COPIED_IN_LOCKFILE = /(?<![\w/-])(?:file:|directory: |"resolved": "(?![a-z+]+:))([^\s"',#():}]+)/g;

function pick(table: JsonObject, isKept: (key: string) => boolean): JsonObject {
  return Object.fromEntries(Object.entries(table).filter(([key]) => isKept(key)));
}

const shapingOf = (settings: unknown): JsonObject =>
  pick(
    tableOf(settings),
    (key) => SHAPING.test(key) && !(/^node-?linker$/i.test(key) && tableOf(settings)[key] === 'pnp'),
  );

function liesInProject(project: Project, folder: string, path: string): boolean {
  const target = posix.join(folder, path).replace(/\/$/, '');
  return (
    !/^[/~]/.test(path) && !/^\.\.(\/|$)/.test(target) && project.paths.some((each) => isWithin(target, each))
  );
}

/** The paths in the project that the versions asked for point at. Throws if one points anywhere else. */
function localTargets(project: Project, source: string, wanted: readonly string[]): string[] {
  const folder = posix.dirname(source);
  return wanted.flatMap((spec) => {
    if (FROM_REGISTRY.test(spec) || PATCHED.test(spec)) return [];
    const [, path] = LOCAL.exec(spec) ?? [];
    if (path === undefined || !liesInProject(project, folder, path)) throw unsupported(source, spec);
    return posix.join(folder, path).replace(/\/$/, '');
  });
}

function versionsIn({ overrides, resolutions, catalog, catalogs, ...rest }: JsonObject): string[] {
  const extended = Object.values(tableOf(rest.packageExtensions)).map(tableOf);
  const asked = [rest, ...extended].flatMap((each) => dependenciesOf(each).map(([, wanted]) => wanted));
  return [...asked, ...stringsIn([overrides, resolutions, catalog, catalogs])];
}

function stageManifest(project: Project, folder: string, manager: NodeManager): [FileContent, string[]] {
  const path = posix.join(folder, 'package.json');
  const manifest = project.json(path);
  if (!manifest) throw new MusterError('invalid_input', `${path} is not a valid JSON object.`);
  // Only npm copies `engines` to its lockfile, and only npm takes a mismatch lightly.
  const kept = pick(
    manifest,
    (key) => MANIFEST_KEYS.includes(key) || (key === 'engines' && manager === 'npm'),
  );
  const pnpm = shapingOf(manifest.pnpm);
  const targets = localTargets(project, path, [kept, pnpm].flatMap(versionsIn));
  return [textFile(path, `${JSON.stringify({ ...kept, pnpm }, null, 2)}\n`), targets];
}

function stageSettings(project: Project, root: string): FileContent[] {
  const at = (name: string): string => posix.join(root, name);
  const npmrc = project
    .text(at('.npmrc'))
    .split('\n')
    .filter(
      (line) =>
        !/[$\r]./.test(line) && Object.keys(shapingOf(Object.fromEntries(readNpmrc(line)))).length > 0,
    );
  const yaml = [at('pnpm-workspace.yaml'), at('.yarnrc.yml')].filter((path) => project.has(path));
  return [
    textFile(at('.npmrc'), npmrc.join('\n')),
    ...yaml.map((path) => {
      const settings = shapingOf(project.yaml(path));
      localTargets(project, path, versionsIn(settings));
      return textFile(path, toYaml(settings));
    }),
  ];
}

/** Undefined if there is nothing to install. Throws `invalid_input` for what cannot be installed safely. */
export function nodeInstallOf(project: Project, root: string): Install | undefined {
  const members = workspaceFolders(project, root);
  const isSupplied = project.paths.some((path) => isWithin(posix.join(root, 'node_modules'), path));
  if (isSupplied || (members.length === 0 && dependenciesOf(manifestIn(project, root)).length === 0))
    return undefined;
  const stray = workspaceGlobs(project, root).find((glob) => /\.\.|^!?[/~]/.test(glob));
  if (stray !== undefined) throw unsupported(posix.join(root, 'package.json'), stray);

  const manager = managerOf(project, root);
  const staged = new Map(stageSettings(project, root).map((file) => [file.path, file]));
  const copy = (paths: readonly string[]): void => {
    for (const file of paths.flatMap((path) => project.file(path) ?? [])) staged.set(file.path, file);
  };
  // A set's iterator visits what is added on the way.
  const folders = new Set([root, ...members]);
  for (const folder of folders) {
    const [manifest, targets] = stageManifest(project, folder, manager);
    staged.set(manifest.path, manifest);
    copy(targets.filter((target) => /\.(tgz|tar\.gz)$/.test(target)));
    for (const target of targets) if (project.has(`${target}/package.json`)) folders.add(target);
  }
  copy(project.ownPaths.filter((path) => /(^|\/)patches\/.*\.patch$/.test(path) && isWithin(root, path)));

  const lockfile = lockfileIn(project, root, manager);
  for (const [entry, path = ''] of project.text(lockfile).matchAll(COPIED_IN_LOCKFILE)) {
    const isKnown =
      !/[\\%]/.test(path) && [...folders].some((folder) => liesInProject(project, folder, path));
    if (!isKnown) throw unsupported(lockfile, entry);
  }
  copy([lockfile]);
  return { manager, root, isLocked: isLockCurrent(project, root, manager), files: [...staged.values()] };
}
