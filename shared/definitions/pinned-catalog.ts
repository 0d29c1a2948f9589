import { phrasebookOf, type Agent, type AgentCatalog, type BuiltIns } from '../agents/catalog.js';
import { agentSchema } from '../agents/definition.js';
import { includesOf } from '../agents/placeholders.js';
import { lazily } from '../lazily.js';
import { byName, type Entry } from './entry.js';
import type { Snapshot } from './snapshot.js';

const MAX_AGENTS_KEPT = 64;

/** The built-ins, with a snapshot of a project's own laid over them. It reads only what it is asked for. */
export function pinnedCatalog(snapshot: Snapshot, builtIns: BuiltIns): AgentCatalog {
  const agents = new Map<string, Agent>();

  async function textsOf(isWanted: (name: string) => boolean): Promise<Map<string, string>> {
    const entries = (await snapshot.list('template')).filter(({ name }) => isWanted(name));
    const read = async (entry: Entry): Promise<[string, string]> => [
      entry.name,
      (await snapshot.contentOf(entry)).fields.text as string,
    ];
    return new Map(await Promise.all(entries.map(read)));
  }

  async function load(name: string): Promise<Agent> {
    const entry = await snapshot.find({ kind: 'agent', name });
    if (!entry) return builtIns.get(name);
    const definition = agentSchema.parse((await snapshot.contentOf(entry)).fields);
    const included = includesOf(definition.prompt);
    const includes = await textsOf((template) => included.includes(template));
    return { ...definition, name, version: entry.version, includes };
  }

  const ownAgents = lazily(async () =>
    (await snapshot.list('agent')).flatMap(({ name, summary }) =>
      summary && 'role' in summary ? [{ name, ...summary }] : [],
    ),
  );

  const templates = lazily(async () => {
    const standard = await builtIns.templates();
    return new Map([...standard, ...(await textsOf((name) => standard.has(name)))]);
  });

  return {
    roles: lazily(async () => {
      const own = (await ownAgents()).map(({ name, role }) => [name, role] as const);
      return new Map([...(await builtIns.roles()), ...own]);
    }),
    list: lazily(async () => {
      const all = [...(await builtIns.list()), ...(await ownAgents())];
      return [...new Map(all.map((agent) => [agent.name, agent])).values()].sort(byName);
    }),
    async get(name) {
      const agent = agents.get(name) ?? (await load(name));
      if (agents.size >= MAX_AGENTS_KEPT) agents.clear();
      agents.set(name, agent);
      return agent;
    },
    phrases: lazily(async () => phrasebookOf(await templates())),
    templates,
  };
}
