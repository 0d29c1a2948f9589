export interface SimpleCommand {
  readonly words: readonly string[];
  /** The text that the words came from, for a real shell to run. */
  readonly source: string;
  /** Whether a shell would expand one of the words into file names. */
  readonly hasGlob: boolean;
}

/** Following a script takes more than linear time, so a longer one is left to a real shell. */
const MAX_CHARACTERS = 10_000;
const TOKEN = /\s*(?:(&&)|2>&1|((?:'[^']*'|"[^"$`\\]*"|[^\s'"$`\\|&;<>(){}#~!])+))/y;
const QUOTED = /'([^']*)'|"([^"]*)"/g;
/** Built-in commands that change how the rest of the script runs. */
const NEEDS_SHELL = new Set([
  '.',
  'alias',
  'eval',
  'exit',
  'export',
  'set',
  'source',
  'trap',
  'umask',
  'unset',
]);

/**
 * Splits a script of the form `a && b`, so that it can run where no shell may. Any other syntax
 * (pipes, variables, redirection, `;`) gives undefined, and is left to a real shell.
 */
export function splitChain(script: string): SimpleCommand[] | undefined {
  const text = script.trim();
  // A shell parts words only at spaces and tabs, and not at a no-break space.
  if (/[^\S \t]/.test(text.replace(QUOTED, '')) || text.includes('\n')) return undefined;
  if (text.length > MAX_CHARACTERS) return undefined;

  const chain: string[][] = [[]];
  const tokens = new RegExp(TOKEN);
  while (tokens.lastIndex < text.length) {
    const match = tokens.exec(text);
    if (!match) return undefined;
    const [, and, word] = match;
    if (and) chain.push([]);
    if (word) chain.at(-1)?.push(word);
  }
  if (chain.some(([program]) => program === undefined || NEEDS_SHELL.has(program))) return undefined;

  return chain.map((words) => ({
    words: words.map((word) => word.replace(QUOTED, '$1$2')),
    source: words.join(' '),
    hasGlob: words.some((word) => /[*?[]/.test(word.replace(QUOTED, ''))),
  }));
}

export function quote(word: string): string {
  return /^[\w./=:@+,-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`;
}

/** Whatever could be a word in a script of any syntax. */
export function looseWords(script: string): string[] {
  return script.split(/[\s'"`|&;<>()=]+/).filter(Boolean);
}
