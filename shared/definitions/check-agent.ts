import { BUILT_IN_ROLES, type Agent } from '../agents/catalog.js';
import { agentSchema, grantsOf, type AgentFields } from '../agents/definition.js';
import { compileSchema } from '../agents/json-schema.js';
import { INCLUDE, includesOf } from '../agents/placeholders.js';
import { variablesFor } from '../agents/system-prompt.js';
import { TOOLS } from '../agents/tools/registry.js';
import type { Tool } from '../agents/tools/tool.js';
import type { Role } from '../domain/roles.js';
import { excerpt } from '../domain/stored-text.js';
import { hasCode } from '../errors.js';
import { isMcpGrant } from '../mcp/names.js';
import { modelNameSchema } from '../runners/protocol.js';
import { FUNCTIONS } from '../topology.js';
import {
  parseFields,
  placeholderFaults,
  type Reference,
  type Standards,
  type Verdict,
} from './check-fields.js';
import { permissionFaults } from './check-permissions.js';
import type { Fault } from './document.js';
import { gateFaults } from './gate-rules.js';
import { quoted, suggest } from './suggest.js';

type Fields = Readonly<Record<string, unknown>>;

/** Only these functions' bundles hold the Python linter. */
const LINTING_ROLES: readonly Role[] = ['code', 'reviewer'];
const MAX_DERIVED_DESCRIPTION = 200;

/** What an override leaves out stays as the built-in has it. Null is the plain default, for any agent. */
function completed({ name, ...written }: Fields, builtIn: Agent | undefined): Fields {
  const { name: builtInName, in_a_team, ...inherited }: Partial<Agent> = builtIn ?? {};
  // Whoever lists an agent's tools expects it to have no others.
  const more = in_a_team && !('tools' in written) && { in_a_team };
  const fields: Fields = { ...inherited, ...more, ...written };
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null));
}

/** The same holds locally, so that what works on a laptop also works in AWS. */
function whyRoleCannot(role: Role, { needs }: Tool): string | undefined {
  if (needs === 'sandbox' && !FUNCTIONS[role].runsChecks)
    return `needs the sandbox, which in AWS the role ${role} cannot reach; give the agent the role code`;
  if (needs === 'linters' && !LINTING_ROLES.includes(role))
    return `needs the linters, which in AWS the role ${role} lacks; give the agent the role code`;
  return undefined;
}

function toolFaults(agent: AgentFields): Fault[] {
  const { role, hands_on } = agent;
  const tools = grantsOf(agent);
  const faultOf = (tool: string, isRepeat: boolean): string | undefined => {
    if (isRepeat) return 'is given twice; keep one';
    const builtIn = TOOLS.get(tool);
    if (builtIn) return whyRoleCannot(role, builtIn);
    return isMcpGrant(tool) ? undefined : `is an unknown tool; ${suggest(tool, [...TOOLS.keys()])}`;
  };
  const faults = (['tools', 'in_a_team'] as const).flatMap((field) =>
    agent[field].flatMap((tool, index): Fault[] => {
      const fault = faultOf(tool, agent[field].indexOf(tool) < index);
      return fault ? [{ path: [field, index], message: `${quoted(tool)} ${fault}` }] : [];
    }),
  );
  for (const [index, tool] of hands_on.entries()) {
    if (!tools.includes(tool) && !isMcpGrant(tool))
      faults.push({
        path: ['hands_on', index],
        message: `${quoted(tool)} is not one of its tools; ${suggest(tool, tools)}`,
      });
  }
  for (const field of ['finishes_when', 'checks'] as const) {
    if (agent[field] && role !== 'code')
      faults.push({
        path: [field],
        isAtKey: true,
        message: 'needs the sandbox; give the agent the role code',
      });
  }
  return faults;
}

/** Any name may be right for a new model or a private endpoint, so one that has no price is only a warning. */
async function checkModels(
  { role, model, runner, fallback_models = [] }: AgentFields,
  { models }: Standards,
): Promise<{ faults: Fault[]; warnings: Fault[] }> {
  // An outside program has providers, and names for their models, of its own.
  if (runner !== undefined) {
    const issues = modelNameSchema.optional().safeParse(model).error?.issues ?? [];
    return { faults: issues.map(({ message }) => ({ path: ['model'], message })), warnings: [] };
  }
  const named = fallback_models.map((name, index) => ({ name, path: ['fallback_models', index] }));
  const [faults, warnings]: [Fault[], Fault[]] = [[], []];
  for (const { name, path } of model === undefined ? named : [{ name: model, path: ['model'] }, ...named]) {
    try {
      const cost = await models.costUsd(models.resolve({ role, model: name }), {
        input_tokens: 1,
        output_tokens: 1,
      });
      const message = `${quoted(name)} is an unknown model, so a task with a cap in dollars will refuse it; check its spelling, or add its price to MODEL_PRICES`;
      if (cost === undefined) warnings.push({ path, message });
    } catch (error) {
      if (!hasCode(error, 'no_model')) throw error;
      faults.push({ path, message: error.message });
    }
  }
  return { faults, warnings };
}

async function schemaFaults(agent: AgentFields): Promise<Fault[]> {
  const faults: Fault[] = [];
  for (const field of ['input_schema', 'output_schema'] as const) {
    const compiled = agent[field] && (await compileSchema(agent[field]));
    if (compiled && 'flaws' in compiled)
      faults.push(...compiled.flaws.map(({ path, message }) => ({ path: [field, ...path], message })));
  }
  if (agent.output_schema && (agent.hands_on.length > 0 || agent.cites_sources)) {
    const message = 'leaves no room for what hands_on and cites_sources add to the output; turn those off';
    faults.push({ path: ['output_schema'], isAtKey: true, message });
  }
  return faults;
}

function referencesOf({ prompt, mended_by }: AgentFields): Reference[] {
  const references = includesOf(prompt).map((name): Reference => ({
    kind: 'template',
    name,
    path: ['prompt'],
    at: INCLUDE + name,
  }));
  if (mended_by !== undefined && !BUILT_IN_ROLES.has(mended_by))
    references.push({ kind: 'agent', name: mended_by, path: ['mended_by'] });
  return references;
}

async function promptFaults(agent: AgentFields, { builtIns }: Standards): Promise<Fault[]> {
  const phrases = await builtIns.templates();
  // Whether an included template exists is settled when the change is made, against the others in it.
  const includes = includesOf(agent.prompt).filter((name) => !phrases.has(name));
  return placeholderFaults('prompt', agent.prompt, [
    ...variablesFor(agent),
    ...includes.map((name) => INCLUDE + name),
  ]);
}

export async function checkAgent(name: string, written: Fields, standards: Standards): Promise<Verdict> {
  const builtIn = BUILT_IN_ROLES.has(name) ? await standards.builtIns.get(name) : undefined;
  const misnamed: Fault[] =
    (written.name ?? name) === name
      ? []
      : [
          {
            path: ['name'],
            message: `the agent is named "${name}" by its file or address; give that, or remove this`,
          },
        ];
  const fields = completed(written, builtIn);
  const parsed = parseFields(agentSchema, fields);
  if ('faults' in parsed) return { faults: [...misnamed, ...parsed.faults] };

  const agent = parsed.value;
  const models = await checkModels(agent, standards);
  const [firstLine = ''] = agent.prompt.split('\n', 1);
  const description =
    agent.description ?? (builtIn ? undefined : excerpt(firstLine, MAX_DERIVED_DESCRIPTION));
  return {
    faults: [
      ...misnamed,
      ...gateFaults(agent, builtIn),
      ...toolFaults(agent),
      ...permissionFaults(agent, name),
      ...models.faults,
      ...(await schemaFaults(agent)),
      ...(await promptFaults(agent, standards)),
    ],
    warnings: models.warnings,
    references: referencesOf(agent),
    fields: { ...fields, prompt: agent.prompt, description },
    summary: { role: agent.role, description, skills: agent.skills },
  };
}
