import { readdir, readFile } from 'node:fs/promises';
import { parse } from 'yaml';
import { z } from 'zod';
import { decodeText } from '../decode-text.js';
import { ROLES, type Role } from '../domain/roles.js';
import { describeProblems, MusterError, problemsOf } from '../errors.js';
import { definitionSchema, type Definition } from './definition.js';

export interface Agent extends Definition {
  readonly name: string;
  readonly prompt: string;
}

export type AgentSummary = Pick<Agent, 'name' | 'role' | 'description' | 'skills'>;

const phrasesSchema = z.record(z.string(), z.string());

/** Gives one of the phrases in the phrase files, with its `{{ names }}` filled in. The values stay text. */
export type Phrasebook = (name: string, values?: Readonly<Record<string, string | number>>) => string;

export interface AgentCatalog {
  /** Every agent's name, and its role. */
  roles(): Promise<ReadonlyMap<string, Role>>;
  /** Every agent, by name. It is worked out once, so it is cheap to ask again. */
  list(): Promise<readonly AgentSummary[]>;
  get(name: string): Promise<Agent>;
  phrases(): Promise<Phrasebook>;
}

/** The built-in agents that are not named after their role. Listing them spares a cold start reading every file. */
const SPECIALISTS = {
  architect: 'analysis',
  builder: 'code',
  coordinator: 'analysis',
  executor: 'code',
  refactor: 'code',
  tester: 'code',
} as const satisfies Record<string, Role>;

/** The built-in agents: `NAME.yaml` and its prompt `NAME.md`, read when first needed. */
export function createAgentCatalog(folder = new URL('./definitions/', import.meta.url)): AgentCatalog {
  const roles = new Map<string, Role>([
    ...ROLES.map((role) => [role, role] as const),
    ...Object.entries(SPECIALISTS),
  ]);
  const agents = new Map<string, Promise<Agent>>();
  let summaries: Promise<Agent[]> | undefined;
  let phrasebook: Promise<Phrasebook> | undefined;

  const readText = async (file: string): Promise<string> =>
    decodeText(await readFile(new URL(file, folder)), file);

  async function readYaml<Value>(file: string, schema: z.ZodType<Value>): Promise<Value> {
    const { data, error } = schema.safeParse(parse(await readText(file)));
    if (error) throw new MusterError('bad_settings', `${file}: ${describeProblems(problemsOf(error))}`);
    return data;
  }

  async function loadAgent(name: string): Promise<Agent> {
    if (!roles.has(name)) throw new MusterError('not_found', `There is no agent ${JSON.stringify(name)}.`);
    const [definition, prompt] = await Promise.all([
      readYaml(`${name}.yaml`, definitionSchema),
      readText(`${name}.md`),
    ]);
    return { ...definition, name, prompt: prompt.trim() };
  }

  async function loadPhrases(): Promise<Phrasebook> {
    const names = (await readdir(folder)).filter((file) => file.endsWith('phrases.yaml')).sort();
    const files = await Promise.all(names.map((file) => readYaml(file, phrasesSchema)));
    const phrases = new Map(files.flatMap((file) => Object.entries(file)));
    return (name, values = {}) => {
      const phrase = phrases.get(name);
      if (phrase === undefined)
        throw new MusterError('bad_settings', `There is no phrase "${name}" in any phrase file.`);
      return phrase.trim().replace(/\{\{ (\w+) \}\}/g, (_, key: string) => String(values[key] ?? ''));
    };
  }

  function get(name: string): Promise<Agent> {
    const agent = agents.get(name) ?? loadAgent(name);
    agents.set(name, agent);
    return agent;
  }

  return {
    roles: () => Promise.resolve(roles),
    list: () => (summaries ??= Promise.all([...roles.keys()].sort().map(get))),
    get,
    phrases: () => (phrasebook ??= loadPhrases()),
  };
}
