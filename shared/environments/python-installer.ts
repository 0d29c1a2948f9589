import { readFile, stat } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { Project } from '../checks/project.js';
import { valueAt } from '../checks/python-project.js';
import { hasCode } from '../errors.js';
import { tableOf } from '../json.js';
import type { FileContent } from '../ports/checks.js';
import type { Interpreter } from '../sandbox/python.js';
import { scan, TreeWriter } from '../sandbox/tree.js';
import { PYTHON_LAYERS } from '../sandbox/venv.js';
import { textFile, type Install } from './install.js';
import { PYPI_MIRROR, PypiMirror } from './pypi-mirror.js';
import { FOR_TESTS, FOR_TOOLS } from './python-requirements.js';
import { UNKNOWN_VERSION } from './uv-manifests.js';
import { runManager, type Workbench } from './workbench.js';

export type PythonBench = Workbench & { readonly python: Interpreter };

const UV = 'uv==0.13.15';
const PYTEST = 'pytest>=8,<10';

/** Wheels are only unpacked and compiled, so none of their code runs. */
function pip(bench: PythonBench, target: string, args: readonly string[]): Promise<void> {
  const words = [
    [
      bench.python.program,
      '-I',
      '-m',
      'pip',
      'install',
      '--isolated',
      '--quiet',
      '--no-input',
      '--retries=0',
    ],
    ['--disable-pip-version-check', '--no-cache-dir', '--only-binary=:all:', '--no-warn-conflicts'],
    [`--index-url=${PYPI_MIRROR}`, `--trusted-host=${new URL(PYPI_MIRROR).host}`, '--timeout=150'],
    [`--target=${join(bench.folder.root, target)}`, ...args],
  ].flat();
  const env = { PIP_CONFIG_FILE: '/dev/null', LANG: 'C.UTF-8' };
  return runManager(bench, { name: 'pip', words, cwd: '.', env });
}

async function uv({ root, files }: Install, bench: PythonBench, args: readonly string[]): Promise<void> {
  const lockfile = posix.join(root, 'uv.lock');
  new TreeWriter(bench.folder.files).file(lockfile, PypiMirror.toMirror(new Project(files).text(lockfile)));
  await pip(bench, 'uv', [UV]);
  const words = [
    join(bench.folder.root, 'uv/bin/uv'),
    ...args,
    '--quiet',
    '--no-build',
    `--python=${bench.python.program}`,
  ];
  const env = { UV_DEFAULT_INDEX: PYPI_MIRROR, UV_PYTHON_DOWNLOADS: 'never', UV_HTTP_TIMEOUT: '150' };
  await runManager(bench, { name: 'uv', words, cwd: root, env });
}

export async function lockPython(
  install: Install,
  mirror: PypiMirror,
  bench: PythonBench,
): Promise<FileContent> {
  await uv(install, bench, ['lock']);
  const path = posix.join(install.root, 'uv.lock');
  const locked = await readFile(join(bench.folder.files, path), 'utf8');
  const restored = mirror.fromMirror(locked, new Project(install.files).text(path));
  return textFile(path, restored.replaceAll(`\nversion = "${UNKNOWN_VERSION}"\n`, '\n'));
}

async function installFromUv(install: Install, bench: PythonBench): Promise<void> {
  const pyproject = new Project(install.files).toml(posix.join(install.root, 'pyproject.toml'));
  const chosen = (flag: string, table: string): string[] =>
    Object.keys(tableOf(valueAt(pyproject, table)))
      .filter((name) => FOR_TESTS.test(name) || FOR_TOOLS.test(name))
      .map((name) => `${flag}=${name}`);
  const exported = join(bench.folder.temp, 'requirements.txt');
  await uv(install, bench, [
    ...['export', '--all-packages', '--no-emit-workspace', `--output-file=${exported}`],
    ...(install.isLocked ? ['--frozen'] : []),
    ...chosen('--extra', 'project.optional-dependencies'),
    ...chosen('--group', 'dependency-groups'),
  ]);
  await pip(bench, PYTHON_LAYERS.packages, ['--no-deps', '-r', exported]);
}

async function installFromLists(bench: PythonBench): Promise<void> {
  const needed = ['-c', 'constraints.txt', '-r', 'needed.txt'];
  await pip(bench, PYTHON_LAYERS.packages, [...needed, '-r', 'tools.txt']).catch(async (error: unknown) => {
    // Development tools often have no wheel, or clash. The tests can run without them.
    const hasTools = (await stat(join(bench.folder.files, 'tools.txt'))).size > 0;
    if (!hasCode(error, 'invalid_input') || !hasTools) throw error;
    await pip(bench, PYTHON_LAYERS.packages, needed);
  });
}

/** The machine's own pytest needs no network. It is copied alone, so that no other package there is importable. */
async function installPytest(bench: PythonBench): Promise<void> {
  const borrowed = Object.entries(bench.python.pytest);
  if (borrowed.length === 0) return pip(bench, PYTHON_LAYERS.pytest, [PYTEST]);
  const tree = new TreeWriter(bench.folder.root);
  for (const [name, path] of borrowed)
    tree.file(`${PYTHON_LAYERS.pytest}/${name}`, await readFile(path), false, (await stat(path)).mtime);
}

/** pip writes the installer's own interpreter into each script. */
async function pointScriptsAtVenv(folder: string): Promise<void> {
  const tree = new TreeWriter(folder);
  for (const [name, stats] of await scan(folder)) {
    const bytes = stats.isFile() ? await readFile(join(folder, name)) : Buffer.alloc(0);
    if (!/^#!.*python/.test(bytes.subarray(0, 300).toString())) continue;
    tree.file(name, bytes.toString().replace(/.*/, '#!/usr/bin/env python3'), true);
  }
}

/** Gives the paths of the layer, below the workbench's root. */
export async function installPython(install: Install, bench: PythonBench): Promise<string[]> {
  if (install.manager === 'pytest') await installPytest(bench);
  else await (install.manager === 'uv' ? installFromUv(install, bench) : installFromLists(bench));
  await pointScriptsAtVenv(join(bench.folder.root, PYTHON_LAYERS.packages, 'bin'));
  return [...(await scan(join(bench.folder.root, 'python'))).keys()].map((path) => `python/${path}`);
}
