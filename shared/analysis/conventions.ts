import { posix } from 'node:path';
import { tableAt } from '../json.js';
import { dependenciesOf, readTable } from './dependencies.js';
import { counted } from './scan.js';
import { languageOf, type Source } from './source.js';

const MAX_NAMED = 25;
const STYLE_FILE =
  /^\.?(editorconfig|prettier|eslint|biome|tsconfig|ruff|flake8|mypy|pylint|pre-commit|contributing)/i;

/** The first row that names one of a project's dependencies says what it is. */
const KINDS = {
  'a user interface': ['react', 'vue', 'svelte', '@angular/core', 'next', 'solid-js'],
  'a web service': ['express', 'fastify', 'koa', 'hono', '@nestjs/core', 'django', 'flask', 'fastapi'],
  'infrastructure as code': ['aws-cdk-lib', '@pulumi/pulumi'],
  'data analysis': ['pandas', 'numpy', 'torch', 'scikit-learn'],
};

function kindOf(manifests: readonly Source[], dependencies: readonly string[]): string | undefined {
  const tables = manifests.filter(({ path }) => !path.endsWith('.txt')).map(readTable);
  const [known] =
    Object.entries(KINDS).find(([, names]) => names.some((name) => dependencies.includes(name))) ?? [];
  if (known) return known;
  if (tables.some((table) => 'bin' in table || 'scripts' in tableAt(table, 'project')))
    return 'a command-line tool';
  return tables.some((table) => ['exports', 'main', 'build-system'].some((key) => key in table))
    ? 'a library'
    : undefined;
}

/** What a project is, from its paths and its manifests, the outermost first. Empty if it has no code. */
export function describeProject(paths: readonly string[], manifests: readonly Source[]): string {
  const languages = new Map<string, number>();
  for (const language of paths.flatMap((path) => languageOf(path) ?? []))
    languages.set(language, (languages.get(language) ?? 0) + 1);
  const dependencies = [...new Set(manifests.flatMap(dependenciesOf).map(({ name }) => name))];
  const [root] = manifests
    .filter(({ path }) => posix.dirname(path) === '.' && !path.endsWith('.txt'))
    .map(readTable);

  const facts = {
    Kind: [kindOf(manifests, dependencies) ?? []].flat(),
    Languages: [...languages].map(([language, count]) => `${language} (${counted(count, 'file')})`),
    Modules: root?.type === 'module' ? ['ES modules'] : [],
    Runtime: [tableAt(root, 'engines').node, tableAt(root, 'project')['requires-python']].filter(
      (one) => typeof one === 'string',
    ),
    Dependencies: dependencies,
    'Style is set by': [
      ...paths.filter((path) => !path.includes('/') && STYLE_FILE.test(path)).sort(),
      ...Object.keys(tableAt(root, 'tool')).map((tool) => `[tool.${tool}]`),
    ],
  };
  return Object.entries(facts)
    .filter(([, values]) => values.length > 0)
    .map(([name, values]) => `${name}: ${values.slice(0, MAX_NAMED).join(', ')}`)
    .join('\n');
}
