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
  /** Counted from 1. */
  readonly rule: number | null;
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

export class Permissions {
  readonly #matchers: Record<Access, (PathMatcher | undefined)[]>;

  constructor(private readonly rules: readonly Rule[]) {
    this.#matchers = {
      read: rules.map(({ read }) => read && pathMatcher(read)),
      write: rules.map(({ write }) => write && pathMatcher(write)),
    };
  }

  get limitsReading(): boolean {
    return this.rules.some(({ effect, read }) => read && effect !== 'allow');
  }

  ofTool(name: string): Ruling {
    return this.#ruling(
      this.rules.findIndex(({ tools }) => tools?.some((pattern) => matchesTool(pattern, name))),
    );
  }

  /** An edit gives away what a file holds, so to write a path takes leave to read it too. */
  ofPath(path: string, access: Access): Ruling {
    const reading = this.byRulesOf('read', path);
    return access === 'read' ? reading : stricter(this.byRulesOf('write', path), reading);
  }

  byRulesOf(access: Access, given: string): Ruling {
    const path = posix.normalize(given.replaceAll('\\', '/'));
    // No pattern can say where a path that leaves the project comes out, so any rule that denies or asks refuses it.
    if (/^(\/|\.\.(\/|$))/.test(path)) {
      const index = this.rules.findIndex((rule) => rule[access] && rule.effect !== 'allow');
      return index < 0 ? ALLOWED : { effect: 'deny', rule: index + 1 };
    }
    return this.#ruling(this.#matchers[access].findIndex((matches) => matches?.(path)));
  }

  #ruling(index: number): Ruling {
    const rule = this.rules[index];
    return rule ? { effect: rule.effect, rule: index + 1 } : ALLOWED;
  }
}
