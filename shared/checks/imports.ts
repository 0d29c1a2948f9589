import { tokenizer, tokTypes, type Token } from 'acorn';

export interface Import {
  readonly specifier: string;
  /** Where the specifier stands in the source, with its quotes. */
  readonly start: number;
  readonly end: number;
  /** Whether it is loaded whenever the file is, as opposed to inside a block or by `import()`. */
  readonly isUnconditional: boolean;
}

/** The modules that JavaScript source names. Comments and strings are not mistaken for code. */
export function importsOf(source: string): Import[] {
  const imports: Import[] = [];
  const textOf = ({ start, end }: Token): string => source.slice(start, end);
  let recent: string[] = [];
  let depth = 0;

  try {
    for (const token of tokenizer(source, { ecmaVersion: 'latest', allowHashBang: true })) {
      if (token.type === tokTypes.braceL || token.type === tokTypes.dollarBraceL) depth++;
      if (token.type === tokTypes.braceR) depth--;

      if (token.type === tokTypes.string) {
        const [last, callee, before = ';'] = recent;
        const isStatic = last === 'from' || last === 'import';
        const isCall = last === '(' && (callee === 'require' || callee === 'import') && before !== '.';
        const isPlainRequire = callee === 'require' && depth === 0 && (before === '=' || before === ';');
        if (isStatic || isCall) {
          const { start, end } = token;
          const specifier = textOf(token).slice(1, -1);
          imports.push({ specifier, start, end, isUnconditional: isStatic || isPlainRequire });
        }
      }
      recent = [token.type === tokTypes.template ? '' : textOf(token), ...recent.slice(0, 2)];
    }
  } catch (error) {
    // Node reports bad syntax better than we could; what came before it still stands.
    if (!(error instanceof SyntaxError)) throw error;
  }
  return imports;
}

/** `@scope/name` or `name`, without the path inside it. Undefined for files, URLs and aliases. */
export function packageNameOf(specifier: string): string | undefined {
  return /^(@[a-z0-9][\w.-]*\/)?[a-z0-9][\w.-]*(?=\/|$)/.exec(specifier)?.[0];
}
