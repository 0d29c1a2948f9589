/** Works out, from the files and the command, what must be installed. */
import { posix } from 'node:path';
import { ignoredBy } from '../checks/ignored.js';
import type { Step } from '../checks/plan.js';
import type { Project } from '../checks/project.js';
import { pythonRootOf } from '../checks/python-project.js';
import { reachedSteps } from '../checks/reach.js';
import { looseWords } from '../checks/shell.js';
import { installRootOf } from '../checks/workspaces.js';
import type { CheckRequest, LockRequest } from '../ports/checks.js';
import { isForNode, type Install } from './install.js';
import { lockfileIn } from './node-lockfiles.js';
import { nodeInstallOf } from './node-manifests.js';
import { pipInstallOf } from './python-requirements.js';
import { uvInstallOf } from './uv-manifests.js';

export interface Needs {
  readonly installs: readonly Install[];
  /** The folder of the Python project, if Python is needed. */
  readonly pythonRoot: string | undefined;
}

const PYTHON_TOOL = /(^|\/)(python[\d.]*|py\.?test|pip3?|uv|ruff|mypy|black|isort|flake8|pylint)$/;
const NODE_TOOL = /(^|\/)(node|npm|npx|pnpm|yarn)$|node_modules/;
const PYTEST: Install = { manager: 'pytest', root: '.', isLocked: true, files: [] };

function wordsOf(step: Step): string[] {
  return step.kind === 'program' ? looseWords(step.words.join(' ')) : [];
}

/** A project with both kinds of manifest gets those that the command can be seen to use. */
function templatesFor(steps: readonly Step[], project: Project): { node: boolean; python: boolean } {
  const words = steps.flatMap(wordsOf);
  const namesPython =
    words.some((word) => PYTHON_TOOL.test(word)) || steps.some((step) => wordsOf(step)[0]?.endsWith('.py'));
  const namesNode =
    words.some((word) => NODE_TOOL.test(word)) ||
    steps.some(({ kind, via }) => kind === 'node' || kind === 'framework' || via.length > 0);
  // Such as `make test`.
  const isOpaque = words.length > 0 && !namesNode && !namesPython;
  const isPythonProject =
    pythonRootOf(project, '.') !== undefined ||
    (!project.has('package.json') && project.ownPaths.some((path) => path.endsWith('.py')));
  return { node: namesNode || isOpaque, python: namesPython || (isOpaque && isPythonProject) };
}

function pythonInstalls(project: Project, root: string, steps: readonly Step[]): Install[] {
  const words = steps.flatMap(wordsOf);
  const runsOnlyScripts = steps.every(
    (step) => step.kind !== 'program' || /^python[\d.]*$/.test(step.words[0] ?? ''),
  );
  const mayUsePytest =
    !runsOnlyScripts ||
    words.includes('pytest') ||
    project.ownPaths.some((path) => path.endsWith('.py') && project.contains(path, 'pytest'));
  const own = uvInstallOf(project, root) ?? pipInstallOf(project, root);
  return [...(own ? [own] : []), ...(mayUsePytest ? [PYTEST] : [])];
}

/** Throws `invalid_input` if a manifest asks for what cannot be installed. */
export function needsOf({ check, environment = {} }: CheckRequest, project: Project): Needs {
  const { image, template, setup } = environment;
  if (image !== undefined) return { installs: [], pythonRoot: undefined };

  const steps = [check.command, ...(setup ? [setup] : [])].flatMap((command) =>
    reachedSteps(command, project),
  );
  const uses = template
    ? { node: template === 'node', python: template === 'python' }
    : templatesFor(steps, project);
  const folders = [...new Set(steps.map(({ cwd }) => cwd))];
  const nodeRoots = new Set(
    uses.node ? folders.flatMap((folder) => installRootOf(project, folder) ?? []) : [],
  );
  const pythonRoots = folders.flatMap((folder) => pythonRootOf(project, folder) ?? []);
  const pythonRoot = uses.python ? (pythonRoots.at(-1) ?? '.') : undefined;
  return {
    installs: [
      ...[...nodeRoots].flatMap((root) => nodeInstallOf(project, root) ?? []),
      ...(pythonRoot === undefined ? [] : pythonInstalls(project, pythonRoot, steps)),
    ],
    pythonRoot,
  };
}

const LOCKFILE = /(^|\/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|yarn\.lock|uv\.lock)$/;
const SAMPLE = /(^|\/)_*(fixtures?|examples?|samples?|templates?|tests?)_*\//;

/** The installs whose lockfiles are behind their manifests. Only the root gets one where it has none. */
export function staleInstallsOf({ environment = {} }: LockRequest, project: Project): Install[] {
  const { image, template } = environment;
  if (image !== undefined) return [];
  const locked = project.ownPaths.filter((path) => LOCKFILE.test(path) && !SAMPLE.test(path));
  const roots = [...new Set(['.', ...locked.map((path) => posix.dirname(path))])];

  const isWanted = (install: Install): boolean => {
    if (!isForNode(install)) return true;
    const lockfile = lockfileIn(project, install.root, install.manager);
    const isDeclined =
      /^(package-lock|lockfile)\s*=\s*false/m.test(project.text('.npmrc')) || ignoredBy(project)(lockfile);
    return project.has(lockfile) || (install.root === '.' && !isDeclined);
  };
  return roots
    .flatMap((root) => [
      template !== 'python' && installRootOf(project, root) === root
        ? nodeInstallOf(project, root)
        : undefined,
      template !== 'node' ? uvInstallOf(project, root) : undefined,
    ])
    .filter((install) => install !== undefined)
    .filter((install) => !install.isLocked && isWanted(install));
}
