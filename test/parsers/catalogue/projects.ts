/** The files of a project, which a stranger or a model may have written. */
import { dependenciesOf, releasesOf } from '../../../shared/analysis/dependencies.js';
import { discoverChecks } from '../../../shared/checks/discovery.js';
import { importsOf } from '../../../shared/checks/imports.js';
import { readIni } from '../../../shared/checks/ini.js';
import { planCheck, runnerOf } from '../../../shared/checks/plan.js';
import { Project } from '../../../shared/checks/project.js';
import { splitChain } from '../../../shared/checks/shell.js';
import { declaresNodeTests, runsUnittest } from '../../../shared/checks/test-files.js';
import { testSettingsOf } from '../../../shared/checks/test-settings.js';
import { isLockCurrent, managerOf } from '../../../shared/environments/node-lockfiles.js';
import { nodeInstallOf } from '../../../shared/environments/node-manifests.js';
import { fromMirror, toMirror } from '../../../shared/environments/npm-mirror.js';
import { pipInstallOf } from '../../../shared/environments/python-requirements.js';
import { uvInstallOf } from '../../../shared/environments/uv-manifests.js';
import { filesOf, withScript, type Sources } from '../../checks/files.js';
import type { Parser, Parsers } from '../fuzzing.js';

const MANIFEST = { 'package.json': { dependencies: { a: '^1.0.0' } } };

const projectOf = (sources: Sources): Project => new Project(filesOf(sources));

/** Everything that reads a manifest or a lockfile. */
function manifest(path: string, sample: string, beside: Sources = {}): Parser {
  function read(text: string): unknown {
    const project = projectOf({ ...beside, [path]: text });
    const source = { path, text };
    const analysed = [dependenciesOf(source), releasesOf(source), testSettingsOf(project, path)];
    if (project.has('package.json'))
      return [analysed, isLockCurrent(project, '.', managerOf(project, '.')), nodeInstallOf(project, '.')];
    return [analysed, (project.has('uv.lock') ? uvInstallOf : pipInstallOf)(project, '.')];
  }
  return { read, samples: [sample] };
}

const PYPROJECT = `[project]\nname = "p"\ndependencies = ["a[b]>=1"]\n[dependency-groups]\ndev = [{include-group = "test"}, {include-group = "test"}]\ntest = ["c"]\n[tool.poetry.dependencies]\nd = "^0.2"\n`;

export const PROJECTS: Parsers = {
  'shell scripts': { read: splitChain, samples: [`cd a && b "c d"'e' *.js 2>&1`] },
  'package scripts': {
    read(text) {
      const project = projectOf(withScript(text, { lint: 'jest' }));
      return planCheck(['npm', 'test'], project).map((step) => runnerOf(step, project));
    },
    samples: [
      'cd . && A=1 node -r x --test a && npm run -s lint -- b && npx c@1',
      'uv run -p 3 pytest | sh -c "yarn lint; .bin/mocha" # x',
    ],
  },
  INI: { read: readIni, samples: ['; a\n[tool:pytest]\nadd-opts = -x\n  -q\nb: c\n'] },
  'JavaScript files': {
    read: (text) => [importsOf(text), declaresNodeTests(projectOf({ 'a.js': text }), 'a.js')],
    samples: [
      `import { test } from 'node:test';\n/* a */ require("b"); // c\nexport * from './d';\ntest(\`e\`)`,
    ],
  },
  'Python tests': {
    read(text) {
      const files = filesOf({ 'test_a.py': text });
      return [discoverChecks(files), runsUnittest(new Project(files), 'test_a.py')];
    },
    samples: ['import a\n\n  async def test_b():\n  unittest.main()\n'],
  },
  'package.json': manifest(
    'package.json',
    '{"packageManager":"pnpm@9.1","workspaces":["p/*"],"dependencies":{"a":"^1"},"scripts":{"test":"jest"}}',
  ),
  'package-lock.json': manifest(
    'package-lock.json',
    '{"packages":{"":{"dependencies":{"a":"^1.0.0"}},"node_modules/a":{"version":"1.0.0"}}}',
    MANIFEST,
  ),
  'pnpm-lock.yaml': manifest(
    'pnpm-lock.yaml',
    "importers:\n  .:\n    dependencies:\n      a: {specifier: ^1.0.0}\npackages:\n  'a@1.0.0': {}\n",
    MANIFEST,
  ),
  'yarn.lock': manifest('yarn.lock', '# a\n"a@^1.0.0", a@1:\n  version "1.0.0"\n', MANIFEST),
  "lockfiles' addresses": {
    read: (text) => fromMirror(toMirror(text), text, 'https://public.test/'),
    samples: ['"resolved": "https://r.test/npm/@s/a/-/a-1.0.0.tgz",\n'],
  },
  'requirements.txt': manifest(
    'requirements.txt',
    '# a\n-r b.txt\nc [d, e] == 1.2.3 ; os_name == "x" \\\n --hash=sha256:0\n-e .[test]\nf==1.2\n',
  ),
  'pyproject.toml': manifest('pyproject.toml', PYPROJECT),
  'setup.py': manifest(
    'setup.py',
    `R = ['a', # b\n "c"]\nsetup(name = 'p', install_requires = R, tests_require=['d'])\n`,
  ),
  'setup.cfg': manifest('setup.cfg', '[metadata]\nname = p\n[options]\ninstall_requires =\n  a>=1\n'),
  'uv.lock': manifest('uv.lock', '[[package]]\nname = "p"\nversion = "1.0"\nsource = { editable = "." }\n', {
    'pyproject.toml': PYPROJECT,
  }),
};
