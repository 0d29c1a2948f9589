/** Splits Python into its top-level statements, so that a draft need give only those that change. */

export interface Statement {
  /** With its decorators, and the blank lines and comments after it. */
  readonly text: string;
  /** What it defines or assigns. */
  readonly name: string | undefined;
  readonly kind: 'definition' | 'assignment' | 'import' | 'other';
}

/** An escaped quote opens no string, or each in an unclosed one would start the search again. */
const STRING_OR_COMMENT = /"""[^]*?"""|'''[^]*?'''|(?<!\\)(?:"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')|#.*/g;
const STATEMENT_START = /^(?:@.*\n(?:[ \t)].*\n)*){0,50}(?!(?:else|elif|except|finally)\b)[A-Za-z_]/gm;
const DEFINITION = /^(?:async def|def|class) (\w+)/m;
const ASSIGNMENT = /^(\w+) *(?::[^=\n]+)?=(?!=)/;
const DOCSTRING = /^\s*\n([ \t]+)r?("""[^]*?"""|'''[^]*?''')/;
const NO_BODY = /^\s*(?:(?:pass|\.\.\.|raise NotImplementedError.*(?!.))\s*)?$/;

/** The same length, with strings and comments made spaces. */
export function blanked(source: string): string {
  return source.replace(STRING_OR_COMMENT, (text) => ' '.repeat(text.length));
}

function classify(text: string): Statement {
  const code = blanked(text);
  const [defined, assigned] = [DEFINITION.exec(code)?.[1], ASSIGNMENT.exec(code)?.[1]];
  if (defined) return { text, name: defined, kind: 'definition' };
  if (assigned) return { text, name: assigned, kind: 'assignment' };
  return { text, name: undefined, kind: /^(import|from) /.test(code) ? 'import' : 'other' };
}

export function statementsOf(source: string): Statement[] {
  const starts = [0, ...[...blanked(source).matchAll(STATEMENT_START)].map(({ index }) => index)];
  return starts
    .map((start, place) => source.slice(start, starts[place + 1]))
    .filter((text) => text !== '')
    .map(classify);
}

/** A definition up to the colon that ends its signature, and the rest. */
function splitHeader(text: string): [string, string] {
  const colon = /:[ \t]*$/m.exec(blanked(text))?.index ?? text.length;
  return [text.slice(0, colon + 1), text.slice(colon + 1)];
}

export function docstringOf({ text }: Statement): string | undefined {
  return DOCSTRING.exec(splitHeader(text)[1])?.[2];
}

/** A module up to the docstring of its one function that has no body yet, if it has exactly one. */
export function upToStub(module: string): { name: string; text: string } | undefined {
  const statements = statementsOf(module);
  const [stub, ...others] = statements.flatMap((statement, place) => {
    const [header, body] = splitHeader(statement.text);
    const docstring = DOCSTRING.exec(body)?.[0];
    if (!docstring || !/^(async )?def /m.test(header) || !NO_BODY.test(body.slice(docstring.length)))
      return [];
    return { name: statement.name ?? '', place, opening: header + docstring };
  });
  if (!stub || others.length > 0) return undefined;
  const earlier = statements.slice(0, stub.place).map(({ text }) => text);
  return { name: stub.name, text: [...earlier, stub.opening].join('').trimStart() };
}

/** The new statement, with the old one's docstring if it has none, and the space that followed it. */
function replacing(old: Statement, current: Statement): string {
  const [header, body] = splitHeader(current.text.trimEnd());
  const indent = /^\s*\n([ \t]+)/.exec(body)?.[1];
  const kept = DOCSTRING.exec(splitHeader(old.text)[1])?.[0].trimStart();
  const docstring = kept && indent && !DOCSTRING.test(body) ? `\n${indent}${kept}` : '';
  return `${header}${docstring}${body}${old.text.slice(old.text.trimEnd().length) || '\n'}`;
}

/**
 * Puts a draft's definitions, assignments and imports into a module, and keeps all that it does not name.
 * Its other statements are dropped, since they are nearly always a demonstration.
 */
export function mergePython(module: string, draft: string): string {
  const [old, given] = [statementsOf(module), statementsOf(draft)];
  if (!old.some(({ kind }) => kind === 'definition')) return draft;
  const known = new Set(old.map(({ name, text }) => name ?? text.trim()));
  const isNew = ({ name, text }: Statement): boolean => !known.has(name ?? text.trim());
  const latest = new Map(given.map((statement) => [statement.name, statement]));
  const added = (isWanted: (statement: Statement) => boolean): string[] =>
    given.filter((statement) => isWanted(statement) && isNew(statement)).map(({ text }) => text.trimEnd());

  const texts = old.map((statement) => {
    const current = statement.name && latest.get(statement.name);
    return current ? replacing(statement, current) : statement.text;
  });
  const additions = added(({ name }) => name !== undefined);
  const last = old.findLastIndex(({ kind }) => kind === 'definition');
  if (additions.length > 0) {
    const gap = last === old.length - 1 ? '\n' : '\n\n\n';
    texts[last] = [texts[last]?.trimEnd(), ...additions].join('\n\n\n') + gap;
  }
  const imports = added(({ kind }) => kind === 'import');
  const first = old.findIndex(({ name }) => name !== undefined);
  if (imports.length > 0) texts.splice(first, 0, `${imports.join('\n')}\n\n\n`);
  return texts.join('');
}
