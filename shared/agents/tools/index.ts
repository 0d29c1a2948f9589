import type { AgentRequest } from '../../domain/requests.js';
import { excerpt } from '../../domain/stored-text.js';
import { MusterError } from '../../errors.js';
import { matchesTool, serverOf } from '../../mcp/names.js';
import type { Message, ToolCall, ToolSpec } from '../../ports/models.js';
import type { AgentContext } from '../context.js';
import { cutMiddle } from '../shrink.js';
import { settleRequests } from '../team/requests.js';
import { authorize, denialOf } from './authorize.js';
import { mcpTools } from './mcp-tools.js';
import { callWithOutsideEffects } from './outside-effects.js';
import { MAX_RESULT_CHARACTERS, recordResult } from './record.js';
import { TOOLS } from './registry.js';
import { runAgentChecks } from './run-agent-checks.js';
import { Denied, ToolError, type Tool, type ToolRecord } from './tool.js';
import { markUntrusted } from './untrusted.js';

/** Every report of an execution lists all its denials, so their number is bounded. */
const MAX_DENIALS = 50;

/** False for a tool that needs a service which is not configured. */
export function isAvailable(name: string, context: AgentContext): boolean {
  return TOOLS.get(name)?.isAvailable?.(context) ?? true;
}

/** The tools that an agent was granted. Every call that its model makes passes through here. */
export class Toolbox {
  private constructor(
    private readonly context: AgentContext,
    private readonly tools: ReadonlyMap<string, Tool>,
  ) {}

  static async open(context: AgentContext, grants: readonly string[]): Promise<Toolbox> {
    const builtIn = grants
      .filter((name) => isAvailable(name, context))
      .flatMap((name) => TOOLS.get(name) ?? []);
    const host = grants.some(serverOf) ? await context.integrations?.() : undefined;
    const { tools: adapted = [], rest = grants } = (await host?.toolsFor(context, grants)) ?? {};
    const tools = [...builtIn, ...adapted, ...(await mcpTools(context, rest))];
    return new Toolbox(context, new Map(tools.map((tool) => [tool.spec.name, tool])));
  }

  /**
   * What the model is offered. A tool that is always denied would only waste its turns. A loop that is resumed keeps
   * its offer, though its task's budget or plan has changed since, for tools are the start of what a provider caches.
   */
  specs(unlisted: readonly string[] = []): ToolSpec[] {
    const names =
      this.context.execution.recordedOffer ??
      this.#usable.map(({ spec }) => spec.name).filter((name) => !unlisted.includes(name));
    return names
      .flatMap((name) => this.tools.get(name) ?? TOOLS.get(name) ?? [])
      .map(({ spec: { name, description, parameters } }) => ({
        name,
        description: description ?? this.context.phrase(`tool_${name}`),
        parameters,
      }));
  }

  /** Runs a turn's calls once, however often the execution is resumed, and resolves to what the model is told. */
  async answer(calls: readonly ToolCall[]): Promise<Message[]> {
    const { contents } = this.context.execution;
    const results: Message[] = [];
    // What the user has to say goes in a message of its own, since no part of a result is trusted.
    const notices: string[] = [];
    const requests = new Map<number, AgentRequest>();
    for (const call of calls) {
      const { record, notice } = await this.#call(call);
      if (record.request) requests.set(results.length, record.request);
      results.push({ role: 'tool', tool_call_id: call.id, content: await this.#contentOf(record) });
      if (notice) notices.push(notice);
      if (record.guide_text) notices.push(await contents.getText(record.guide_text));
      this.#limitDenials();
    }
    const responses = await settleRequests(this.context, requests);
    const told = results.map((result, index) => {
      const response = responses.get(index);
      return response === undefined ? result : { ...result, content: markUntrusted(response) };
    });
    return notices.length > 0 ? [...told, { role: 'user', content: notices.join('\n\n') }] : told;
  }

  get #usable(): Tool[] {
    const { permissions } = this.context;
    return [...this.tools.values()].filter(({ spec }) => permissions.ofTool(spec.name).effect !== 'deny');
  }

  async #call(call: ToolCall): Promise<{ record: ToolRecord; notice?: string }> {
    const { context } = this;
    const name = excerpt(call.name, 100);
    const refuse = async (error: ToolError) => ({
      record: await recordResult(context, name, () => Promise.reject(error)),
    });

    const tool = this.tools.get(call.name);
    if (!tool) return refuse(this.#unknown(name));
    try {
      await authorize(context, tool, call);
    } catch (error) {
      if (error instanceof ToolError) return refuse(error);
      throw error;
    }
    if (tool.hasOutsideEffects) return callWithOutsideEffects(context, tool, call);
    return { record: await recordResult(context, name, () => tool.run(call.arguments, context)) };
  }

  /** To reach for a tool that exists is a denial. To make one up is only a mistake. */
  #unknown(name: string): ToolError {
    const names = this.#usable.map(({ spec }) => spec.name).join(', ');
    const message = `Unknown tool ${JSON.stringify(name)}. You have: ${names || 'no tools'}.`;
    const exists = TOOLS.has(name) || (serverOf(name) !== undefined && /^[\w-]+$/.test(name));
    return exists ? new Denied(message, denialOf('not_granted', null)) : new ToolError(message);
  }

  async #contentOf({ tool, text, failed, changes = [] }: ToolRecord): Promise<string> {
    const { context } = this;
    const result = await context.execution.contents.getText(text);
    const checks = (failed ? [] : (context.agent.checks?.after_tool ?? [])).filter(({ tools }) =>
      tools.some((pattern) => matchesTool(pattern, tool)),
    );
    const failures = await runAgentChecks(context, checks, changes);
    if (failures.length > 0)
      return markUntrusted(`${result}\n\n${cutMiddle(failures.join('\n\n'), MAX_RESULT_CHARACTERS / 2)}`);
    return this.tools.get(tool)?.isTrusted && !failed ? result : markUntrusted(result);
  }

  #limitDenials(): void {
    if (this.context.history.filter(({ denial }) => denial).length >= MAX_DENIALS)
      throw new MusterError(
        'agent_failed',
        `The agent was denied ${MAX_DENIALS} tool calls. See the task's events.`,
      );
  }
}
