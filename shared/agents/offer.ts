/** Which agents a model is told of. A project may have thousands, and a prompt has room for a few. */
import { excerpt } from '../domain/stored-text.js';
import { BUILT_IN_ROLES, type Agent, type AgentCatalog, type AgentSummary } from './catalog.js';
import type { AgentContext } from './context.js';
import { isAvailable } from './tools/index.js';

const MAX_OWN_OFFERED = 20;
const MAX_QUERY_WORDS = 300;
const MAX_SKILLS_SHOWN = 10;
const MAX_SCHEMA_SHOWN = 1_500;

/** Those that the text names come first, then those whose name, skills and description best match its words. */
async function bestFor(text: string, agents: readonly AgentSummary[]): Promise<readonly AgentSummary[]> {
  if (agents.length <= MAX_OWN_OFFERED) return agents;
  const { default: MiniSearch } = await import('minisearch');
  const index = new MiniSearch<AgentSummary>({ idField: 'name', fields: ['name', 'skills', 'description'] });
  index.addAll(agents);
  const words = new Set(text.toLowerCase().match(/[\p{L}\p{N}_-]+/gu));
  const query = [...words].slice(0, MAX_QUERY_WORDS).join(' ');
  const matches = index.search(query, { boost: { name: 2, skills: 2 }, prefix: (word) => word.length > 3 });
  const scores = new Map(matches.map(({ id, score }) => [id as string, score]));
  const scoreOf = ({ name }: AgentSummary): number =>
    words.has(name.toLowerCase()) ? Number.MAX_VALUE : (scores.get(name) ?? 0);
  return agents.toSorted((a, b) => scoreOf(b) - scoreOf(a)).slice(0, MAX_OWN_OFFERED);
}

/** The built-ins that have a description, and the few of the project's own that best suit the text. */
export async function offeredFor(text: string, agents: AgentCatalog): Promise<Agent[]> {
  const described = (await agents.list()).filter(({ description }) => description);
  const own = await bestFor(
    text,
    described.filter(({ name }) => !BUILT_IN_ROLES.has(name)),
  );
  const offered = [...described.filter(({ name }) => BUILT_IN_ROLES.has(name)), ...own];
  return Promise.all(offered.map(({ name }) => agents.get(name)));
}

export function describeAgent(agent: Agent, context: AgentContext): string {
  const { name, description = '', tools, skills, input_schema } = agent;
  const { phrase } = context;
  const showsSkills = skills.length > 0 && !BUILT_IN_ROLES.has(name);
  const parts = [
    description,
    ...tools.filter((tool) => !isAvailable(tool, context)).map((tool) => phrase(`without_${tool}`)),
    showsSkills && phrase('agent_skills', { skills: skills.slice(0, MAX_SKILLS_SHOWN).join(', ') }),
    input_schema &&
      phrase('agent_input', { schema: excerpt(JSON.stringify(input_schema), MAX_SCHEMA_SHOWN) }),
  ];
  return `- ${name}: ${parts
    .filter((part) => typeof part === 'string')
    .join('; ')
    .replace(/\s+/g, ' ')}`;
}
