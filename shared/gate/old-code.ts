import { posix } from 'node:path';
import { isDependencyFile } from '../agents/project-checks.js';
import { Project } from '../checks/project.js';
import { isTestMaterial } from '../checks/protection.js';
import { dependenciesOf } from '../checks/workspaces.js';
import { tableOf } from '../json.js';
import type { FileContent } from '../ports/checks.js';
import type { ChangedFiles } from './change.js';

const NODE_LOCKFILE = /(^|\/)(package-lock\.json|pnpm-lock\.yaml|yarn\.lock)$/;

/** The old manifest with what the new tests may need. Any other change could fail the old code for the wrong reason. */
function withAdditions(file: FileContent, before: Project): FileContent {
  const [old, current] = [before.json(file.path), new Project([file]).json(file.path)];
  if (!old || !current) return file;
  const known = new Set(dependenciesOf(old).map(([name]) => name));
  const added = dependenciesOf(current).filter(([name]) => !known.has(name));
  const manifest = {
    ...old,
    scripts: { ...tableOf(current.scripts), ...tableOf(old.scripts) },
    devDependencies: { ...tableOf(old.devDependencies), ...Object.fromEntries(added) },
  };
  return { ...file, bytes: Buffer.from(JSON.stringify(manifest)) };
}

/** The files on which a new test must fail, if it is to prove anything. */
export function oldCodeWithNewTests({ before, after, paths }: ChangedFiles): FileContent[] {
  const [old, current] = [new Project(before), new Project(after)];
  const isForTests = (path: string): boolean =>
    paths.has(path) &&
    (isTestMaterial(current, path) || (isDependencyFile(path) && !NODE_LOCKFILE.test(path)));
  return [
    ...before.filter(({ path }) => !isForTests(path)),
    ...after
      .filter(({ path }) => isForTests(path))
      .map((file) => (posix.basename(file.path) === 'package.json' ? withAdditions(file, old) : file)),
  ];
}
