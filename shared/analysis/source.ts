export interface Source {
  readonly path: string;
  readonly text: string;
}

export type Language = 'javascript' | 'typescript' | 'python';

const NOT_AUTHORED = /(^|\/)(node_modules|site-packages|vendor|dist)\/|\.min\.js$|\.d\.[cm]?ts$/;

/** Undefined for other languages, and for code that was generated or copied in. */
export function languageOf(path: string): Language | undefined {
  if (NOT_AUTHORED.test(path)) return undefined;
  if (/\.([cm]?js|jsx)$/.test(path)) return 'javascript';
  if (/\.([cm]?ts|tsx)$/.test(path)) return 'typescript';
  return path.endsWith('.py') ? 'python' : undefined;
}

export const isCode = (path: string): boolean => languageOf(path) !== undefined;
