/** The tools of a project's integrations, in the shape of the built-in ones. */
import { z } from 'zod';
import type { AgentContext } from '../agents/context.js';
import { parseArguments, ToolError, UnknownOutcome, type Tool } from '../agents/tools/tool.js';
import { MusterError } from '../errors.js';
import { Halt } from '../execution/execution.js';
import { matchesTool, offeredName, serverOf } from '../mcp/names.js';
import type { AdapterTool } from './adapter.js';
import { faultIn, withRemedy } from './errors.js';
import type { GrantedTools } from './host.js';
import type { Integrations } from './integrations.js';
import { readIntegration } from './store.js';

/** A call that is made only once cannot be put off and made again, so every tool sits through more than a publish. */
const MAX_WAIT_MS = 60_000;
const MAX_DEFERRALS = 10;

function toolOf(integrations: Integrations, integration: string, tool: AdapterTool): Tool {
  const { $schema, ...parameters } = z.toJSONSchema(tool.parameters, { io: 'input' });
  const isOnce = tool.effect === 'once';
  return {
    spec: { name: offeredName(integration, tool.name), description: tool.description, parameters },
    hasOutsideEffects: isOnce,
    targetsOf(rawArguments) {
      parseArguments(rawArguments, tool.parameters);
      return [];
    },
    async run(rawArguments, { execution }) {
      if (!isOnce) execution.yieldIfClosing();
      const parsed = parseArguments(rawArguments, tool.parameters);
      const doubts: true[] = [];
      const options = {
        signal: execution.signal,
        maxWaitMs: MAX_WAIT_MS,
        onDoubt: () => void doubts.push(true),
      };
      try {
        return await integrations.use(execution.task.project, integration, options, async (session) => {
          // It may have been replaced by one of another kind, whose credentials are not for this tool.
          if (!session.adapter.tools?.includes(tool)) throw new Error(`${tool.name} is no longer offered.`);
          return { text: session.redact(await tool.run(parsed, session.connection)) };
        });
      } catch (error) {
        const fault = faultIn(error);
        if (!fault) throw error;
        if ('untilMs' in fault && !isOnce && execution.deferrals < MAX_DEFERRALS)
          throw new Halt({ kind: 'deferred', reason: fault.message, until_ms: fault.untilMs });
        throw isOnce && doubts.length > 0
          ? new UnknownOutcome(fault.message)
          : new ToolError(withRemedy(fault));
      }
    },
  };
}

/** A name that no integration has is left for an MCP server. */
export async function grantedTools(
  integrations: Integrations,
  { execution, storage }: AgentContext,
  grants: readonly string[],
): Promise<GrantedTools> {
  const tools: Tool[] = [];
  const found = new Set<string | undefined>();
  for (const name of new Set(grants.flatMap((grant) => serverOf(grant) ?? []))) {
    const integration = await readIntegration(storage.records, execution.task.project, name);
    if (!integration) continue;
    found.add(name);
    const adapter = await integrations.adapters.get(integration.kind).catch((error: unknown) => {
      const fault = faultIn(error);
      throw fault ? new MusterError('agent_failed', withRemedy(fault)) : error;
    });
    const offered = (adapter.tools ?? []).map((tool) => toolOf(integrations, name, tool));
    const own = grants.filter((grant) => serverOf(grant) === name);
    const missing = own.find((grant) => !offered.some(({ spec }) => matchesTool(grant, spec.name)));
    if (missing) {
      const names = offered.map(({ spec }) => spec.name).join(', ') || 'none';
      throw new MusterError(
        'agent_failed',
        `The integration "${name}" offers no tool ${missing}. It offers: ${names}.`,
      );
    }
    // Practice changes nothing outside.
    const isAllowed = (index: number): boolean =>
      !execution.dispatch.learning?.practice || adapter.tools?.[index]?.effect === 'reads';
    tools.push(
      ...offered.filter(
        ({ spec }, index) => isAllowed(index) && own.some((grant) => matchesTool(grant, spec.name)),
      ),
    );
  }
  return { tools, rest: grants.filter((grant) => !found.has(serverOf(grant))) };
}
