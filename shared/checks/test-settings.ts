import { posix } from 'node:path';
import { tableOf, type JsonObject } from '../json.js';
import { readIni } from './ini.js';
import type { Project } from './project.js';
import { isFramework } from './runners.js';
import { looseWords } from './shell.js';
import { dependenciesOf } from './workspaces.js';

const CONFIGURATION = [
  /^(vitest\.(config|workspace|projects|setup)|vite\.config|jest\.(config|setup)|ava\.config|\.mocharc)\./,
  /^(\.npmrc|\.yarnrc(\.yml)?|\.pnpmfile\.cjs|node\.config\.json|mocha\.opts|\.(c8|nyc)rc(\.json)?)$/,
  /^(conftest\.py|\.?pytest\.(ini|toml)|tox\.ini|noxfile\.py|\.coveragerc)$/,
  // Python would load these in place of a runner, or before it.
  /^(pytest|unittest|sitecustomize|usercustomize)\.py$/,
];
const PACKAGE_SETTINGS = ['jest', 'mocha', 'vitest', 'ava', 'c8', 'nyc'];
const TEST_FILTER =
  /\s(--test-(name-pattern|skip-pattern|only|shard)|--(f?grep|testNamePattern|shard)|-[gtu])\b/;
const STAND_IN = /^(?!catalog:).*[:/]/;
const PYTHON_TOOLS = ['pytest', 'coverage', 'tox'];

/** Whether the whole file is there to say how tests are run. */
export function isTestConfiguration(path: string): boolean {
  return CONFIGURATION.some((pattern) => pattern.test(posix.basename(path)));
}

/** Whether the file holds test settings among other things. */
export function holdsTestSettings(path: string): boolean {
  return ['package.json', 'pyproject.toml', 'setup.cfg'].includes(posix.basename(path));
}

function entriesOf(prefix: string, table: unknown, keys = Object.keys(tableOf(table))): [string, unknown][] {
  return keys.map((key) => [prefix + key, tableOf(table)[key]]);
}

/** Where a runner comes from, if that is not the registry's package of its name. */
function standInsIn(manifest: JsonObject): [string, unknown][] {
  const tables = [manifest.overrides, manifest.resolutions, tableOf(manifest.pnpm).overrides];
  return [...dependenciesOf(manifest), ...tables.flatMap((table) => Object.entries(tableOf(table)))]
    .filter(([name, wanted]) => isFramework(name) && typeof wanted === 'string' && STAND_IN.test(wanted))
    .map(([name, wanted]) => [`dependencies.${name}`, wanted]);
}

function settingsIn(project: Project, path: string): [string, unknown][] {
  if (path.endsWith('.cfg')) {
    const sections = [...readIni(project.text(path))];
    return sections.filter(([name]) => /^(tool:pytest|coverage:.*)$/.test(name));
  }
  if (path.endsWith('.toml')) {
    const { project: metadata, tool } = project.toml(path);
    return [
      ...entriesOf('scripts.', tableOf(metadata).scripts),
      ...entriesOf('entry-points.', tableOf(metadata)['entry-points'], ['pytest11']),
      ...entriesOf('tool.', tool, PYTHON_TOOLS),
    ];
  }
  const manifest = tableOf(project.json(path));
  return [
    ...entriesOf('scripts.', manifest.scripts),
    ...entriesOf('', manifest, PACKAGE_SETTINGS),
    ...standInsIn(manifest),
  ];
}

/** A manifest's scripts and test settings, by names such as `scripts.test` and `tool.pytest`. */
export function testSettingsOf(project: Project, path: string): Map<string, unknown> {
  return new Map(settingsIn(project, path).filter(([, value]) => value !== undefined));
}

/** Whether a file holds test settings, or a `test` script that picks tests by name. */
export function configuresTests(project: Project, path: string): boolean {
  if (!holdsTestSettings(path)) return isTestConfiguration(path);
  const hasSettings = [...testSettingsOf(project, path).keys()].some((key) => !key.startsWith('scripts.'));
  const scripts = new Set([project.script(path, 'test') ?? '']);
  for (const script of scripts) {
    for (const word of looseWords(script)) scripts.add(project.script(path, word) ?? '');
  }
  return hasSettings || [...scripts].some((script) => TEST_FILTER.test(script));
}
