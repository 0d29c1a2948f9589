/** Reads the requirements in a Python project's manifests, without running any of them. */
import { posix } from 'node:path';
import { readIni } from '../checks/ini.js';
import { isWithin, type Project } from '../checks/project.js';
import { valueAt } from '../checks/python-project.js';
import { stringsIn, tableOf } from '../json.js';
import { plainTextOf } from '../text-file.js';

/** Requirements by the name of their group or extra. The project's own have the empty name. */
type Groups = (readonly [group: string, lines: readonly string[]])[];

const REQUIREMENTS_FILE = /^(?:requirements[-_./]?(\w*)|(\w+)[-_./]requirements)\.txt$/;
const INCLUDE = /^(-[rc]|--requirement|--constraint)[\s=]*(\S+)/;
const REST_OF_LIST = /^((?:[^\])'"#]|'[^'\n]*'|"[^"\n]*"|#.*\n)*)[\])]/;

/** A file's lines, with those of the files that it includes. A constraint is marked by `-c`. Options are dropped. */
function linesOf(project: Project, path: string, seen = new Set<string>()): string[] {
  if (seen.has(path)) return [];
  seen.add(path);
  // In PowerShell, `pip freeze > requirements.txt` writes UTF-16, which pip reads.
  const lines = plainTextOf(project.bytes(path) ?? new Uint8Array())
    .replaceAll('\\\n', ' ')
    .split('\n');
  return lines
    .map((line) => line.replace(/(^|\s)#.*|\s--hash[=\s]\S+/g, '').trim())
    .flatMap((line) => {
      const [, flag, file] = INCLUDE.exec(line) ?? [];
      if (file === undefined) return /^(--(?!editable)|-[if]|$)/.test(line) ? [] : [line];
      const included = linesOf(project, posix.join(posix.dirname(path), file), seen);
      return flag?.includes('-c') ? included.map((each) => `-c ${each.replace(/^-c /, '')}`) : included;
    });
}

function fromPoetry(table: unknown): string[] {
  return Object.entries(tableOf(table))
    .filter(([name, entry]) => name !== 'python' && tableOf(entry).optional !== true)
    .map(([name, entry]) => {
      const { git, url, path, markers, platform } = tableOf(entry);
      // By its name alone, the index would supply a stranger's package.
      const [place] = stringsIn(git ?? url ?? path);
      if (place !== undefined) return `${name} @ ${place}`;
      const conditions = [
        ...stringsIn(markers),
        ...stringsIn(platform).map((each) => `sys_platform == '${each}'`),
      ];
      const marker = conditions.length > 0 ? `; ${conditions.map((each) => `(${each})`).join(' and ')}` : '';
      const [wanted = '*'] = stringsIn(typeof entry === 'string' ? entry : tableOf(entry).version);
      // It has no translation, and is kept as written for the refusal to quote.
      if (wanted.includes('|')) return `${name} ${wanted}`;
      const range = wanted
        .replace(/^\^((0\.)*\d+).*/, (all, fixed: string) => `>=${all.slice(1)},==${fixed}.*`)
        .replace(/^~(\d+(\.\d+)?).*/, (all, fixed: string) => `>=${all.slice(1)},==${fixed}.*`)
        .replace(/^(?=\d)/, '==');
      return `${name}[${stringsIn(tableOf(entry).extras).join()}]${range === '*' ? '' : range}${marker}`.replace(
        '[]',
        '',
      );
    });
}

export function pyprojectGroups(project: Project, folder: string): Groups {
  const pyproject = project.toml(posix.join(folder, 'pyproject.toml'));
  const tables = (path: string): [string, unknown][] => Object.entries(tableOf(valueAt(pyproject, path)));
  const named = [...tables('project.optional-dependencies'), ...tables('dependency-groups')];
  const expand = (entries: unknown, seen = new Set<unknown>()): string[] =>
    [entries].flat().flatMap((entry) => {
      if (typeof entry === 'string') return [entry];
      const included = tableOf(pyproject['dependency-groups'])[String(tableOf(entry)['include-group'])];
      return included === undefined || seen.has(included) ? [] : expand(included, seen.add(included));
    });
  return [
    ['', expand(valueAt(pyproject, 'project.dependencies'))],
    ['dev', expand(valueAt(pyproject, 'tool.uv.dev-dependencies'))],
    ...named.map(([group, entries]) => [group, expand(entries)] as const),
    ['', fromPoetry(valueAt(pyproject, 'tool.poetry.dependencies'))],
    ['dev', fromPoetry(valueAt(pyproject, 'tool.poetry.dev-dependencies'))],
    ...tables('tool.poetry.group').map(
      ([group, entry]) => [group, fromPoetry(tableOf(entry).dependencies)] as const,
    ),
  ];
}

/** Of setup.py, only lists that are written out are seen, where they are used or under a name. */
export function setuptoolsGroups(project: Project, folder: string): Groups {
  const script = project.text(posix.join(folder, 'setup.py'));
  const listAfter = (key: string): string[] => {
    const [, variable = key] =
      new RegExp(String.raw`${key}\s*[=:]\s*([A-Za-z_]\w{0,99})\s*[,)}\n]`).exec(script) ?? [];
    const opening = new RegExp(String.raw`${variable}\s*[=:]\s*[[(]`).exec(script);
    const [, list = ''] =
      (opening && REST_OF_LIST.exec(script.slice(opening.index + opening[0].length))) ?? [];
    return [...list.matchAll(/#.*|(['"])(.*?)\1/g)].flatMap(([, , text]) => text ?? []);
  };
  const config = readIni(project.text(posix.join(folder, 'setup.cfg')));
  const { install_requires = '', tests_require = '' } = config.get('options') ?? {};
  const split = (value: string): string[] => value.split('\n').filter((line) => !/^(file:|$)/.test(line));
  return [
    ['', [...listAfter('install_requires'), ...split(install_requires)]],
    [
      'test',
      [...listAfter('tests_require'), ...listAfter(`['"]test(?:s|ing)?['"]`), ...split(tests_require)],
    ],
    ['dev', listAfter(`['"]dev['"]`)],
    ...Object.entries(config.get('options.extras_require') ?? {}).map(
      ([group, value]) => [group, split(value)] as const,
    ),
  ];
}

export function fileGroups(project: Project, root: string): Groups {
  return project.ownPaths
    .filter((path) => path.endsWith('.txt') && isWithin(root, path))
    .flatMap((path) => {
      const match = REQUIREMENTS_FILE.exec(posix.relative(root, path));
      return match ? [[match[1] ?? match[2] ?? '', linesOf(project, path)] as const] : [];
    });
}
