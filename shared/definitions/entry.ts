/** What is stored of a project's own agents, templates and workflows. */
import { z } from 'zod';
import type { AgentSummary } from '../agents/catalog.js';

export const KINDS = ['agent', 'template', 'workflow'] as const;
/** As in the names of the API's operations. */
export const NOUNS = { agent: 'Agent', template: 'Template', workflow: 'Workflow' } as const;
export const FORMATS = ['yaml', 'json', 'markdown', 'text'] as const;

export const OUTCOMES = ['created', 'updated', 'unchanged', 'removed'] as const;

export type Kind = (typeof KINDS)[number];
export type Format = (typeof FORMATS)[number];

export const DEFINITION_LIMITS = {
  sourceBytes: 256 * 1024,
  placeholders: 50,
  filesAtOnce: 1_000,
  count: { agent: 10_000, template: 1_000, workflow: 1_000 },
} as const;

export const templateSchema = z.strictObject({
  text: z.string().trim().min(1, 'is empty; give some text').max(20_000),
});

export interface Named {
  readonly kind: Kind;
  readonly name: string;
}

/** A definition as a person wrote it. */
export interface Source {
  readonly format: Format;
  readonly source: string;
}

/** The body of one version. `fields` are what it means, with an override's gaps filled from the built-in. */
export interface Content extends Source {
  readonly fields: Readonly<Record<string, unknown>>;
}

export interface Author {
  readonly id: string;
  readonly name: string;
}

export interface Version {
  /** Counts from 1, and goes on counting after a removal. 0 stands for the built-in. */
  readonly version: number;
  /** Of its content. */
  readonly hash: string;
  readonly created_at: string;
  readonly created_by: Author;
}

/** A live version, with all that listing and routing need, so that neither reads its content. */
export interface Entry extends Named, Version {
  /** The ids of the definitions that it cannot do without. */
  readonly uses: readonly string[];
  readonly summary?: Omit<AgentSummary, 'name'> | Pick<AgentSummary, 'description'> | undefined;
}

export interface Change extends Named, Pick<Version, 'version' | 'hash'> {
  readonly outcome: (typeof OUTCOMES)[number];
}

const MAX_CHANGES_NAMED = 20;

/** For the audit log. */
export function describeChanges(changes: readonly Change[]): string {
  const made = changes.filter(({ outcome }) => outcome !== 'unchanged');
  const named = made
    .slice(0, MAX_CHANGES_NAMED)
    .map(({ outcome, kind, name, version }) => `${outcome} ${kind} ${name}@${version}`);
  const more = made.length > named.length ? ` and ${made.length - named.length} more` : '';
  return named.join(', ') + more;
}

export function idOf({ kind, name }: Named): string {
  return `${kind} "${name}"`;
}

export function byName(a: { readonly name: string }, b: { readonly name: string }): number {
  return a.name < b.name ? -1 : Number(a.name > b.name);
}
