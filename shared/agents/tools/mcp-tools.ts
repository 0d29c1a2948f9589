/** The tools of MCP servers, in the shape of the built-in ones. */
import { relative, resolve } from 'node:path';
import { z } from 'zod';
import { MusterError } from '../../errors.js';
import type { Connection } from '../../mcp/connection.js';
import { McpFault } from '../../mcp/link.js';
import { isExposed, listGranted, type ListedTool } from '../../mcp/listing.js';
import { serverOf } from '../../mcp/names.js';
import type { AgentContext } from '../context.js';
import { parseArguments, ToolError, UnknownOutcome, type Target, type Tool } from './tool.js';

/** The server holds them to its own schema. */
const argumentsSchema = z.record(z.string(), z.unknown());

function targetsIn(values: Record<string, unknown>, { paths, is_read_only }: ListedTool): Target[] {
  if (!paths) return [];
  return paths.arguments
    .flatMap((name) => values[name])
    .filter((given) => typeof given === 'string')
    .map((given) => {
      // Servers trim a path, strip its quotes or expand its ~, each in their own way.
      if (/^[\s"'~]|[\s"']$|:\/\//.test(given)) throw new ToolError(`Give a plain path under ${paths.root}.`);
      const path = relative(paths.root, resolve(paths.root, given));
      return { path, access: is_read_only ? 'read' : 'write', isOutside: true };
    });
}

function toolOf(listed: ListedTool): Tool {
  const { name, server, own_name, description, parameters, is_repeatable } = listed;
  const tell = (error: unknown): never => {
    if (!(error instanceof McpFault)) throw error;
    throw error.kind === 'unanswered' && !is_repeatable
      ? new UnknownOutcome(error.message)
      : new ToolError(error.message);
  };
  const connect = async ({ mcp }: AgentContext): Promise<Connection> => {
    const connection = await mcp.connectTo(server).catch(tell);
    if (!isExposed(connection.server.settings, own_name))
      throw new ToolError(`${name} is no longer offered.`);
    return connection;
  };
  return {
    spec: { name, description, parameters },
    hasOutsideEffects: !is_repeatable,
    targetsOf: (rawArguments) => targetsIn(parseArguments(rawArguments, argumentsSchema), listed),
    prepare: connect,
    async run(rawArguments, context) {
      // A call with outside effects did this before its intent was journaled, after which it would count as sent.
      if (is_repeatable) context.execution.yieldIfClosing();
      const connection = await connect(context);
      const { text, isError } = await connection
        .callTool(own_name, parseArguments(rawArguments, argumentsSchema))
        .catch(tell);
      if (isError) throw new ToolError(text);
      return { text };
    },
  };
}

/** An agent does not start without a tool that it was granted, since it would only answer without it. */
export async function mcpTools({ execution, mcp }: AgentContext, grants: readonly string[]): Promise<Tool[]> {
  if (!grants.some(serverOf)) return [];
  const listed = await execution.step('tools', () =>
    listGranted(mcp, grants).catch((error: unknown) => {
      if (!(error instanceof McpFault)) throw error;
      throw new MusterError('agent_failed', error.message, { retryable: error.kind !== 'settings' });
    }),
  );
  return listed.map(toolOf);
}
