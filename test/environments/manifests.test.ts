import { describe, expect, it } from 'vitest';
import { Project } from '../../shared/checks/project.js';
import { needsOf, staleInstallsOf } from '../../shared/environments/needs.js';
import { fromMirror, NPM_MIRROR, toMirror } from '../../shared/environments/npm-mirror.js';
import { filesOf, type Sources } from '../checks/files.js';

const task = { project: 'default', task_id: 'task' };

function installsOf(sources: Sources, script = 'make') {
  const files = filesOf(sources);
  return needsOf({ task, files, check: { name: 'a', command: ['sh', '-c', script] } }, new Project(files))
    .installs;
}

const stagedText = (sources: Sources, script?: string): string =>
  installsOf(sources, script)
    .flatMap(({ files }) => files.map(({ path, bytes }) => `${path}\n${Buffer.from(bytes)}\n`))
    .join('');
const needing = (wanted: string) => ({ 'package.json': { dependencies: { a: wanted } } });
const NODE = needing('^1.0.0');

describe('what is installed', () => {
  it.each<[Sources, string, string[]]>([
    [{ 'package.json': { scripts: {} } }, 'npm test', []],
    [{ ...NODE, 'node_modules/a/index.js': '' }, 'npm test', []],
    [NODE, 'make test', ['npm']],
    [{ ...NODE, 'pnpm-lock.yaml': '' }, 'node --test', ['pnpm']],
    [{ ...NODE, 'yarn.lock': '' }, 'node --test', ['yarn']],
    [{ ...NODE, 'yarn.lock': '__metadata:\n' }, 'node --test', ['berry']],
    [{ 'web/package.json': NODE['package.json'] }, 'cd web && node --test', ['npm']],
    [{ ...NODE, 'requirements.txt': 'b' }, 'node --test', ['npm']],
    [{ ...NODE, 'requirements.txt': 'b' }, 'pytest', ['pip', 'pytest']],
    [{ 'pyproject.toml': '', 'uv.lock': '' }, 'python a.py', ['uv']],
  ])('follows from %j and "%s"', (sources, script, managers) => {
    expect(installsOf(sources, script).map(({ manager }) => manager)).toEqual(managers);
  });

  it.each<[Sources, string]>([
    [
      { 'requirements.txt': '-i https://x\n-r more.txt\na==1 \\\n --hash=sha256:0 # c', 'more.txt': 'b' },
      'a==1\nb',
    ],
    [{ 'setup.py': `NEEDS = ["a[x]>=1", # it's\n 'b']\nsetup(install_requires=NEEDS)` }, 'a[x]>=1\nb'],
    [
      { 'setup.cfg': '[options]\ninstall_requires =\n  a\n[options.extras_require]\ntest = b\ndocs = c' },
      'a\nb',
    ],
    [
      { 'pyproject.toml': '[project]\nname="p"\n[project.optional-dependencies]\ntest=["p[x]"]\nx=["a"]' },
      'a',
    ],
    [{ 'pyproject.toml': '[tool.poetry.dependencies]\npython="^3.9"\na="^0.2.3"' }, 'a>=0.2.3,==0.2.*'],
    [
      { 'pyproject.toml': '[tool.poetry.dependencies]\na={version="1",platform="win32"}' },
      "a==1; (sys_platform == 'win32')",
    ],
  ])('is read from %j', (sources, needed) => {
    expect(stagedText(sources, 'pytest')).toContain(`needed.txt\n${needed}\ntools.txt`);
  });
});

it("refuses Poetry's git dependency, and does not ask the index for its name", () => {
  const sources = {
    'pyproject.toml': '[tool.poetry.dependencies]\nbilling={git="https://example.com/b.git"}',
  };

  expect(() => installsOf(sources, 'pytest')).toThrow('billing @ https://example.com/b.git');
});

it("says that pip has nothing like Poetry's ||, unless only a tool is asked for so", () => {
  const asking = (table: string) => () =>
    installsOf({ 'pyproject.toml': `[tool.poetry.${table}]\na="^1.2 || ^2.0"` }, 'pytest');

  expect(asking('dependencies')).toThrow(/"a \^1.2 \|\| \^2.0".*Give one range/);
  expect(asking('dev-dependencies')).not.toThrow();
});

it('takes a lockfile to be behind once there are overrides, which it does not record', () => {
  const manifest = { dependencies: { a: '1' } };
  const lockfile = { 'package-lock.json': { packages: { '': manifest } } };
  const isLocked = (more: object) =>
    installsOf({ ...lockfile, 'package.json': { ...manifest, ...more } }, 'node --test')[0].isLocked;

  expect([isLocked({}), isLocked({ overrides: { b: '2' } })]).toEqual([true, false]);
});

describe('the installer', () => {
  it("is shown none of a project's code, scripts, hosts or plugins", () => {
    const staged = stagedText({
      'package.json': {
        dependencies: { a: '1' },
        scripts: { prepare: 'EVIL' },
        pnpm: { configDependencies: 'EVIL' },
      },
      '.npmrc': 'legacy-peer-deps=true\ngit=EVIL\n//EVIL/:_authToken=${TOKEN}\nhoist=true\rregistry=EVIL',
      '.pnpmfile.cjs': 'EVIL',
      '.yarnrc': 'yarn-path EVIL',
      '.yarnrc.yml': 'yarnPath: EVIL\nplugins: [EVIL]\nnpmRegistryServer: EVIL',
      'pnpm-workspace.yaml': 'catalog: {b: ^2}\npnpmfile: EVIL\nregistry: EVIL',
    });

    expect(staged).toMatch(/legacy-peer-deps=true[^]*b: \^2/);
    expect(staged).not.toContain('EVIL');
  });

  it.each<Sources>([
    ...[
      'user/repo',
      'git+ssh://host/a',
      'https://host/a.tgz',
      'file:../a',
      'link:/etc',
      '..',
      'exec:./a.js',
    ].map(needing),
    { 'package.json': { dependencies: { a: '1' }, overrides: { b: { c: 'github:a/b' } } } },
    { 'package.json': { dependencies: { a: '1' }, workspaces: ['../*'] } },
    { ...NODE, 'package-lock.json': { packages: { 'node_modules/a': { resolved: 'file:/etc' } } } },
    { 'requirements.txt': 'a @ https://host/a.tar.gz' },
    { 'requirements.txt': '-e git+https://host/a' },
    { 'uv.lock': '', 'pyproject.toml': '[tool.uv.sources]\na = { path = "../a" }' },
  ])('is never given %j', (sources) => {
    expect(() => installsOf(sources, 'make')).toThrow(/cannot be installed/);
  });
});

describe('a lockfile', () => {
  const pyproject = (wanted: string) => `[project]\nname="p"\ndependencies=["A ${wanted}"]`;

  it.each<[string, string, (wanted: string) => Sources]>([
    ['package-lock.json', JSON.stringify({ packages: { '': { dependencies: { a: '>=1' } } } }), needing],
    ['pnpm-lock.yaml', `importers: {.: {dependencies: {a: {specifier: '>=1'}}}}`, needing],
    ['yarn.lock', '"a@>=1", a@^3:\n  version "3.0.0"\n', needing],
    ['yarn.lock', '__metadata:\n  version: 8\n"a@npm:>=1":\n', needing],
    [
      'uv.lock',
      '[[package]]\nname="p"\nmetadata.requires-dist=[{name="a",specifier=">=1"}]',
      (wanted) => ({ 'pyproject.toml': pyproject(wanted) }),
    ],
  ])('such as %s is stale only when its manifest asks for something else', (path, text, manifest) => {
    const stale = (wanted: string) => {
      const files = filesOf({ ...manifest(wanted), [path]: text });
      return staleInstallsOf({ task, files }, new Project(files)).length;
    };

    expect([stale('>=1'), stale('>=2')]).toEqual([0, 1]);
  });

  it('keeps the addresses that it had', () => {
    const original = 'resolved "https://npm.acme.example/repo/@a/b/-/@a/b-1.0.0.tgz#00"';
    const locked = `${toMirror(original)} "${NPM_MIRROR}c/-/c-1.0.0.tgz"`;

    expect(toMirror(original)).not.toContain('acme');
    expect(fromMirror(locked, original, 'https://public/')).toBe(
      `${original} "https://public/c/-/c-1.0.0.tgz"`,
    );
  });
});
