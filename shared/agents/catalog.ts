import { readdir, readFile } from 'node:fs/promises';
import { parse } from 'yaml';
import { z } from 'zod';
import { decodeText } from '../decode-text.js';
import type { Role } from '../domain/roles.js';
import { describeProblems, MusterError, problemsOf } from '../errors.js';
import { lazily } from '../lazily.js';
import { DEFINITIONS_FOLDER, readBuiltInRoles, splitAgentFile } from './built-in-files.js';
import { definitionSchema, type Definition } from './definition.js';
import { fill } from './placeholders.js';

export interface Agent extends Definition {
  readonly name: string;
  /** A template: `systemPrompt` fills it in. */
  readonly prompt: string;
  /** Absent for a built-in. */
  readonly version?: number;
  /** The templates that its prompt includes, by name. */
  readonly includes?: ReadonlyMap<string, string>;
}

export type AgentSummary = Pick<Agent, 'name' | 'role' | 'description' | 'skills'>;

const phrasesSchema = z.record(z.string(), z.string().trim());

/** Gives one of the phrases in the phrase files, with its `{{ names }}` filled in. The values stay text. */
export type Phrasebook = (name: string, values?: Readonly<Record<string, string | number>>) => string;

export interface AgentCatalog {
  /** Every agent's name, and its role. */
  roles(): Promise<ReadonlyMap<string, Role>>;
  /** Every agent, by name. It is worked out once, so it is cheap to ask again. */
  list(): Promise<readonly AgentSummary[]>;
  get(name: string): Promise<Agent>;
  phrases(): Promise<Phrasebook>;
  /** The text of every phrase, by name. */
  templates(): Promise<ReadonlyMap<string, string>>;
}

/** What this release comes with. A project's own definitions are laid over it. */
export interface BuiltIns extends AgentCatalog {
  /** The YAML of every workflow, by name. */
  workflows(): Promise<ReadonlyMap<string, string>>;
  /** An agent as one file: Markdown with front matter. */
  sourceOf(name: string): Promise<string>;
}

export const BUILT_IN_ROLES: ReadonlyMap<string, Role> = readBuiltInRoles();

export function phrasebookOf(phrases: ReadonlyMap<string, string>): Phrasebook {
  return (name, values = {}) => {
    const phrase = phrases.get(name);
    if (phrase === undefined)
      throw new MusterError('bad_settings', `There is no phrase "${name}" in any phrase file.`);
    return fill(phrase, (key) => values[key]);
  };
}

function parseYaml<Value>(text: string, schema: z.ZodType<Value>, file: string): Value {
  const { data, error } = schema.safeParse(parse(text));
  if (error) throw new MusterError('bad_settings', `${file}: ${describeProblems(problemsOf(error))}`);
  return data;
}

/** The built-in agents, phrases and workflows, each read when first needed. */
export function createAgentCatalog(folder = DEFINITIONS_FOLDER): BuiltIns {
  const roles = BUILT_IN_ROLES;
  const agents = new Map([...roles.keys()].map((name) => [name, lazily(() => loadAgent(name))]));

  const readText = async (file: string): Promise<string> =>
    decodeText(await readFile(new URL(file, folder)), file);

  async function loadAgent(name: string): Promise<Agent> {
    const file = `${name}.md`;
    const { fields, prompt } = splitAgentFile(await readText(file), file);
    return { ...parseYaml(fields, definitionSchema, file), name, prompt };
  }

  async function loadPhrases(): Promise<Map<string, string>> {
    const names = (await readdir(folder)).filter((file) => file.endsWith('phrases.yaml')).sort();
    const files = await Promise.all(
      names.map(async (file) => parseYaml(await readText(file), phrasesSchema, file)),
    );
    return new Map(files.flatMap((file) => Object.entries(file)));
  }

  async function loadWorkflows(): Promise<Map<string, string>> {
    const files = await readdir(new URL('workflows/', folder));
    const read = async (file: string) =>
      [file.replace('.yaml', ''), await readText(`workflows/${file}`)] as const;
    return new Map(await Promise.all(files.map(read)));
  }

  const templates = lazily(loadPhrases);

  function get(name: string): Promise<Agent> {
    const load = agents.get(name);
    return (
      load?.() ?? Promise.reject(new MusterError('not_found', `There is no agent ${JSON.stringify(name)}.`))
    );
  }

  return {
    roles: () => Promise.resolve(roles),
    list: lazily(() => Promise.all([...roles.keys()].sort().map(get))),
    get,
    phrases: async () => phrasebookOf(await templates()),
    templates,
    workflows: lazily(loadWorkflows),
    sourceOf: (name) => readText(`${name}.md`),
  };
}
