import { posix } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { isObject, type JsonObject, type Project } from './project.js';
import { looseWords } from './shell.js';

const CONFIGURATION = [
  /^(vitest\.(config|workspace|projects|setup)|vite\.config|jest\.(config|setup)|ava\.config|\.mocharc)\./,
  /^(\.npmrc|\.yarnrc(\.yml)?|\.pnpmfile\.cjs|node\.config\.json|mocha\.opts|\.(c8|nyc)rc(\.json)?)$/,
  /^(conftest\.py|\.?pytest\.(ini|toml)|tox\.ini|noxfile\.py|\.coveragerc)$/,
];
const PACKAGE_SETTINGS = ['jest', 'mocha', 'vitest', 'ava', 'c8', 'nyc'];
const TEST_FILTER =
  /\s(--test-(name-pattern|skip-pattern|only|shard)|--(f?grep|testNamePattern|shard)|-[gtu])\b/;
const PYTHON_TOOLS = ['pytest', 'coverage', 'tox'];

/** Whether the whole file is there to say how tests are run. */
export function isTestConfiguration(path: string): boolean {
  return CONFIGURATION.some((pattern) => pattern.test(posix.basename(path)));
}

/** Whether the file holds test settings among other things. */
export function isManifest(path: string): boolean {
  return ['package.json', 'pyproject.toml'].includes(posix.basename(path));
}

function tableOf(value: unknown): JsonObject {
  return isObject(value) ? value : {};
}

function readToml(text: string): JsonObject {
  try {
    return parseToml(text);
  } catch {
    // Like a missing file, one that does not parse has lost its settings.
    return {};
  }
}

function entriesOf(prefix: string, table: unknown, keys = Object.keys(tableOf(table))): [string, unknown][] {
  return keys.map((key) => [prefix + key, tableOf(table)[key]]);
}

/** A manifest's scripts and test settings, by names such as `scripts.test` and `tool.pytest`. */
export function testSettingsOf(project: Project, path: string): Map<string, unknown> {
  const isToml = path.endsWith('.toml');
  const manifest = isToml ? readToml(project.text(path)) : tableOf(project.json(path));
  const entries = isToml
    ? [
        ...entriesOf('scripts.', tableOf(manifest.project).scripts),
        ...entriesOf('tool.', manifest.tool, PYTHON_TOOLS),
      ]
    : [...entriesOf('scripts.', manifest.scripts), ...entriesOf('', manifest, PACKAGE_SETTINGS)];
  return new Map(entries.filter(([, value]) => value !== undefined));
}

/** Whether a file holds test settings, or a `test` script that picks tests by name. */
export function configuresTests(project: Project, path: string): boolean {
  if (!isManifest(path)) return isTestConfiguration(path);
  const hasSettings = [...testSettingsOf(project, path).keys()].some((key) => !key.startsWith('scripts.'));
  const scripts = new Set([project.script(path, 'test') ?? '']);
  for (const script of scripts) {
    for (const word of looseWords(script)) scripts.add(project.script(path, word) ?? '');
  }
  return hasSettings || [...scripts].some((script) => TEST_FILTER.test(script));
}
