/** What a definition's `permissions` say of a tool or a path. The first rule that names it decides; with none, it is allowed. */
import { posix } from 'node:path';
import ignore from 'ignore';
import { z } from 'zod';
import { matchesTool } from '../mcp/names.js';

/** Each wildcard multiplies the time that a pattern can take to match. */
const MAX_WILDCARDS = 4;

/** From the most lenient to the strictest. */
const EFFECTS = ['allow', 'ask', 'deny'] as const;

const pathPatternSchema = z
  .string()
  .max(200)
  .regex(/^[^\s!#](.*\S)?$/, 'give a pattern such as secrets or /src/**/*.ts, with no ! or # before it')
  .refine(
    (pattern) => !/[\\{}]|(^|\/)\.\.?(\/|$)|\/\//.test(pattern),
    'write it as in .gitignore, from the root of the project, with no braces, backslash, "." or ".."',
  )
  .refine(
    (pattern) => (pattern.match(/\*+/g)?.length ?? 0) <= MAX_WILDCARDS,
    `use at most ${MAX_WILDCARDS} wildcards`,
  );

export const pathPatternsSchema = z.array(pathPatternSchema).min(1).max(50);

export const toolPatternsSchema = z
  .array(z.string().regex(/^(?=.)[\w-]{0,64}\*?$/, "give a tool's name, or its beginning and a *"))
  .min(1)
  .max(100);

const ruleSchema = z
  .strictObject({
    effect: z.enum(EFFECTS),
    tools: toolPatternsSchema.optional(),
    read: pathPatternsSchema.optional(),
    write: pathPatternsSchema.optional(),
  })
  .refine(({ tools, read, write }) => tools ?? read ?? write, 'say what it applies to: tools, read or write');

export const permissionsSchema = z.array(ruleSchema).max(50);

type Rule = z.infer<typeof ruleSchema>;
type PathMatcher = (path: string) => boolean;

export type Access = 'read' | 'write';

export interface Ruling {
  readonly effect: Rule['effect'];
  /** The agent whose rule it is, and its number from 1, as in `writer#2`. */
  readonly rule: string | null;
}

export const ALLOWED: Ruling = { effect: 'allow', rule: null };

export function stricter<Judged extends Ruling>(a: Judged, b: Judged): Judged {
  return EFFECTS.indexOf(b.effect) > EFFECTS.indexOf(a.effect) ? b : a;
}

/** Some file systems take all of these spellings for one name. */
const folded = (text: string): string => text.normalize('NFC').toLowerCase();

/** The patterns are those of .gitignore, so one that matches a folder matches all that is in it. */
export function pathMatcher(patterns: readonly string[]): PathMatcher {
  const matcher = ignore({ allowRelativePaths: true }).add(patterns.map(folded));
  return (path) => matcher.ignores(folded(path));
}

interface Holder {
  readonly name: string;
  readonly permissions: readonly Rule[];
}

interface CompiledRule extends Ruling, Record<Access, PathMatcher | undefined> {
  readonly tools: readonly string[];
}

function compile({ name, permissions }: Holder): CompiledRule[] {
  return permissions.map(({ effect, tools = [], read, write }, index) => ({
    effect,
    rule: `${name}#${index + 1}`,
    tools,
    read: read && pathMatcher(read),
    write: write && pathMatcher(write),
  }));
}

export class Permissions {
  readonly #lists: readonly CompiledRule[][];

  /** The agent, and those for which it works. Each one's rules must allow a thing, so none gets round its own by delegating. */
  constructor(holders: readonly Holder[]) {
    this.#lists = holders.map(compile);
  }

  get limitsReading(): boolean {
    return this.#lists.flat().some(({ effect, read }) => read && effect !== 'allow');
  }

  ofTool(name: string): Ruling {
    return this.#ruling(({ tools }) => tools.some((pattern) => matchesTool(pattern, name)));
  }

  /** An edit gives away what a file holds, so writing a path needs permission to read it too. */
  ofPath(path: string, access: Access): Ruling {
    const reading = this.byRulesOf('read', path);
    return access === 'read' ? reading : stricter(this.byRulesOf('write', path), reading);
  }

  byRulesOf(access: Access, given: string): Ruling {
    const path = posix.normalize(given.replaceAll('\\', '/'));
    if (!/^(\/|\.\.(\/|$))/.test(path)) return this.#ruling((rule) => rule[access]?.(path));
    // No pattern can say where a path that leaves the project comes out, so any rule that denies or asks refuses it.
    const { rule } = this.#ruling((one) => one[access] && one.effect !== 'allow');
    return rule === null ? ALLOWED : { effect: 'deny', rule };
  }

  #ruling(applies: (rule: CompiledRule) => unknown): Ruling {
    const { effect, rule } = this.#lists
      .flatMap((rules): Ruling | [] => rules.find(applies) ?? [])
      .reduce(stricter, ALLOWED);
    return { effect, rule };
  }
}
