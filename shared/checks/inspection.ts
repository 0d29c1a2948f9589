/** Finds what would break a package for whoever unpacks it. Whatever is in doubt is let through. */
import { isBuiltin } from 'node:module';
import { posix } from 'node:path';
import { isObject, stringsIn, type JsonObject } from '../json.js';
import type { FileContent } from '../ports/checks.js';
import { isTypeScript } from './compiled-names.js';
import { importsOf, packageNameOf } from './imports.js';
import { foldersUpFrom, Project, type FileProblem } from './project.js';
import { stripTypes } from './typescript.js';
import { DEPENDENCY_FIELDS } from './workspaces.js';

/** Folders whose files may be incomplete or wrong on purpose. */
const SAMPLES = /(^|\/)_*(fixtures?|templates?|examples?|samples?|testdata|vendor|docs?|mocks)_*\//;
const BUILT = /^(dist|build|lib|out|esm|cjs|types)\//;
const BUILD_SCRIPT = /build|compile|bundle|prepare|prepack|prepublish|install/;
/** Files that can give a bare name a meaning other than a package. */
const ALIASING =
  /(^|\/)(deno\.jsonc?|import[-_]?map\.json|(vite|vitest|webpack|rollup|jest|babel)\.config\.\w+)$/;
const PROVIDED_BY_HOST = /^(vscode|electron|bun|k6|meteor|aws-sdk|@aws-sdk\/.*)$/;
const IMPLIED_ENDINGS = ['', '.js', '.json', '.node', '/index.js', '/index.json'];

function keysOf(value: unknown): string[] {
  return isObject(value) ? Object.keys(value) : [];
}

function missingEntryPoints(project: Project, path: string, manifest: JsonObject): FileProblem[] {
  if (keysOf(manifest.scripts).some((name) => BUILD_SCRIPT.test(name))) return [];
  const folder = posix.dirname(path);
  const isCompiled = project.findUp(folder, 'tsconfig.json').length > 0;

  const exists = (field: string, target: string): boolean => {
    if (target === '' || target.includes('*') || target.endsWith('/')) return true;
    if (isCompiled && BUILT.test(posix.normalize(target))) return true;
    const endings = field === 'main' ? IMPLIED_ENDINGS : [''];
    return endings.some((ending) => project.has(posix.join(folder, target + ending)));
  };

  return ['main', 'bin', 'exports'].flatMap((field) =>
    [...new Set(stringsIn(manifest[field]))]
      .filter((target) => !exists(field, target))
      .map((target) => ({
        path,
        message: `"${field}" points at ${target}, which does not exist. Add the file or correct the path.`,
      })),
  );
}

function inspectManifest(project: Project, path: string): FileProblem[] {
  const manifest = project.json(path);
  if (manifest) return missingEntryPoints(project, path, manifest);
  return [{ path, message: 'It is not a valid JSON object. Remove any comments and trailing commas.' }];
}

function hasAliases(project: Project): boolean {
  return project.ownPaths.some(
    (path) =>
      ALIASING.test(path) ||
      (/[jt]sconfig[^/]*\.json$/.test(path) && /"(paths|baseUrl|extends)"/.test(project.text(path))) ||
      (path.endsWith('.html') && project.text(path).includes('importmap')),
  );
}

function packagesImportedBy(project: Project, path: string): string[] {
  let code = project.text(path);
  try {
    if (isTypeScript(path)) code = stripTypes(path, code);
  } catch {
    // Bad syntax is for the checks to report.
    return [];
  }
  const names = importsOf(code)
    .filter(({ specifier, isUnconditional }) => isUnconditional && !isBuiltin(specifier))
    .flatMap(({ specifier }) => packageNameOf(specifier) ?? []);
  return [...new Set(names)];
}

function undeclaredImports(project: Project, manifests: readonly JsonObject[]): FileProblem[] {
  const declared = new Set(
    manifests.flatMap((manifest) => [
      manifest.name,
      ...DEPENDENCY_FIELDS.flatMap((field) => keysOf(manifest[field])),
    ]),
  );
  const isVendored = (path: string, name: string): boolean =>
    foldersUpFrom(posix.dirname(path)).some((folder) =>
      ['package.json', 'index.js'].some((file) =>
        project.has(posix.join(folder, 'node_modules', name, file)),
      ),
    );

  return project.ownPaths
    .filter((path) => (isTypeScript(path) || /\.[cm]?js$/.test(path)) && !SAMPLES.test(path))
    .flatMap((path) =>
      packagesImportedBy(project, path)
        .filter((name) => !declared.has(name) && !PROVIDED_BY_HOST.test(name) && !isVendored(path, name))
        .map((name) => ({
          path,
          message: `It imports "${name}", which no package.json declares. Declare it, or do without it.`,
        })),
    );
}

/** Manifests that are invalid, that point at missing files, or that omit a package which the code imports. */
export function inspectFiles(files: readonly FileContent[]): FileProblem[] {
  const project = new Project(files);
  const paths = project.ownPaths.filter((path) => posix.basename(path) === 'package.json');
  const owned = paths.filter((path) => !SAMPLES.test(path));
  const problems = owned.flatMap((path) => inspectManifest(project, path));

  // A manifest that cannot be read may declare anything.
  if (owned.some((path) => !project.json(path)) || hasAliases(project)) return problems;
  const manifests = paths.map((path) => project.json(path) ?? {});
  return [...problems, ...undeclaredImports(project, manifests)];
}
