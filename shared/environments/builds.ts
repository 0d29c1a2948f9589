/** What a Node project must run, offline, before its checks can. */
import { posix } from 'node:path';
import { inDependencyOrder } from '../checks/order.js';
import { isWithin, type Project } from '../checks/project.js';
import { dependenciesOf, manifestIn, workspaceFolders } from '../checks/workspaces.js';
import { derivedId } from '../hash.js';
import { stringsIn } from '../json.js';
import type { Build } from '../sandbox/job.js';
import { digestOf } from './install.js';

const LIFECYCLE = ['preinstall', 'install', 'postinstall', 'prepare'];
/** Scripts that only set up git hooks or police the package manager. */
const NOT_FOR_CHECKS = /^(npx |is-ci \|\| )?(-y )?(husky|simple-git-hooks|lefthook|only-allow)\b[^&;]*$/;

/** Whether importing the package needs files that only its build makes. */
function needsBuilding(project: Project, folder: string): boolean {
  const { main, module, exports } = manifestIn(project, folder);
  const isMissing = (target: string): boolean => {
    const path = posix.join(folder, target.replace(/\*.*/, ''));
    return !project.ownPaths.some((each) => each.startsWith(path));
  };
  const hasBuild = project.script(posix.join(folder, 'package.json'), 'build') !== undefined;
  return hasBuild && stringsIn([main, module, exports]).some(isMissing);
}

/**
 * A package's builds are keyed by its own files, those of the packages that it needs, and those in no package.
 * So a change rebuilds only what it can affect. `base` names the layers that they run on.
 */
export function buildsOf(project: Project, root: string, base: string, buildsWorkspaces: boolean): Build[] {
  const members = workspaceFolders(project, root).map((folder) => {
    const manifest = manifestIn(project, folder);
    return { folder, name: String(manifest.name), needs: dependenciesOf(manifest).map(([name]) => name) };
  });
  const rootNeeds = dependenciesOf(manifestIn(project, root)).map(([name]) => name);
  const needed = new Set([...rootNeeds, ...members.flatMap(({ needs }) => needs)]);

  const digests = new Map<string | undefined, string>();
  const innermostFirst = members.map(({ folder }) => folder).sort((a, b) => b.length - a.length);
  const digestOfOwner = (owner: string | undefined): string => {
    const paths = (): string[] =>
      project.ownPaths.filter(
        (path) =>
          isWithin(owner ?? '.', path) && innermostFirst.find((folder) => isWithin(folder, path)) === owner,
      );
    const digest = digests.get(owner) ?? digestOf(paths().flatMap((path) => project.file(path) ?? []));
    digests.set(owner, digest);
    return digest;
  };
  const build = (kind: Build['kind'], folder: string, scripts: string[], reads: typeof members): Build[] => {
    const manifest = posix.join(folder, 'package.json');
    const present = scripts.filter((name) => {
      const text = project.script(manifest, name);
      return text !== undefined && !NOT_FOR_CHECKS.test(text);
    });
    if (present.length === 0) return [];
    const inputs = [undefined, ...reads.map((member) => member.folder)].map(digestOfOwner);
    return [{ key: derivedId(base, kind, folder, ...inputs), kind, folder, scripts: present }];
  };

  return [
    ...inDependencyOrder(members).flatMap((member) => {
      const reads = inDependencyOrder(members, [member]);
      const isBuilt = buildsWorkspaces && needed.has(member.name) && needsBuilding(project, member.folder);
      return [
        ...build('lifecycle', member.folder, LIFECYCLE, reads),
        ...build('workspace', member.folder, isBuilt ? ['prebuild', 'build', 'postbuild'] : [], reads),
      ];
    }),
    ...build('lifecycle', root, LIFECYCLE, members),
  ];
}
