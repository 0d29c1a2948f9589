const TYPESCRIPT = /(?<!\.d)\.[cm]?ts$/;
const COMPILED_ENDING = /(?<=\.[cm]?ts)\.[cm]js\b/g;

export function isTypeScript(path: string): boolean {
  return TYPESCRIPT.test(path);
}

/** The file for Node to run in place of `path`. */
export function runnablePath(path: string): string {
  if (!isTypeScript(path)) return path;
  return path + (path.endsWith('.cts') ? '.cjs' : '.mjs');
}

/** Names the sources in a path or text that names compiled files. */
export function withSourceNames(text: string): string {
  return text.replace(COMPILED_ENDING, '');
}
