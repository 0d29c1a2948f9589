/** `claude --print --output-format stream-json`. */
import { z } from 'zod';
import { count, detailOf, failure, flag, type Adapter, type News } from './adapter.js';

const systemSchema = z.object({ subtype: z.string().optional(), model: z.string().optional() });

const assistantSchema = z.object({
  message: z.object({
    id: z.string(),
    content: z.array(
      z.object({
        type: z.string(),
        name: z.string().default(''),
        input: z.record(z.string(), z.unknown()).optional(),
      }),
    ),
    usage: z.object({
      input_tokens: count,
      cache_read_input_tokens: count,
      cache_creation_input_tokens: count,
      output_tokens: count,
    }),
  }),
});

const resultSchema = z.object({
  subtype: z.string(),
  // An error of the API comes with the subtype `success`.
  is_error: z.boolean(),
  result: z.string().default(''),
  errors: z.array(z.string()).default([]),
  total_cost_usd: z.number().min(0),
  // Unlike `usage`, this counts subagents, and the call that reached the budget.
  modelUsage: z.record(
    z.string(),
    z.object({
      inputTokens: count,
      cacheReadInputTokens: count,
      cacheCreationInputTokens: count,
      outputTokens: count,
    }),
  ),
});

const sum = (numbers: readonly number[]): number => numbers.reduce((total, number) => total + number, 0);

function readResult(event: unknown): News {
  const { subtype, is_error, result, errors, total_cost_usd, modelUsage } = resultSchema.parse(event);
  const used = Object.values(modelUsage);
  const spent = {
    input_tokens: sum(
      used.map((use) => use.inputTokens + use.cacheReadInputTokens + use.cacheCreationInputTokens),
    ),
    output_tokens: sum(used.map((use) => use.outputTokens)),
    cost_usd: total_cost_usd,
    complete: true,
  };
  const message = [result, ...errors].filter(Boolean).join(' ') || subtype;
  if (subtype === 'error_max_budget_usd')
    return { spent, ending: { error: { code: 'over_budget', message } } };
  return { spent, ending: is_error || subtype !== 'success' ? failure(message) : { answer: result } };
}

export const claudeCode: Adapter = {
  program: 'claude',
  capabilities: ['streaming', 'tool_events', 'cost', 'cap', 'cancel'],

  invoke({ access, model, max_usd, allowCommands }) {
    const runsCommands = allowCommands && access === 'write';
    const tools = ['Read', 'Glob', 'Grep', ...(access === 'write' ? ['Edit', 'Write'] : [])];
    return {
      args: [
        ...['--print', '--output-format', 'stream-json', '--verbose', '--no-session-persistence'],
        // A project's own settings can name hooks and servers, which would run on this machine.
        ...['--setting-sources', 'user', '--strict-mcp-config'],
        ...['--permission-mode', 'acceptEdits', '--max-budget-usd', String(max_usd)],
        ...['--tools', [...tools, ...(runsCommands ? ['Bash'] : [])].join()],
        ...flag('--allowedTools', runsCommands ? 'Bash' : null),
        ...flag('--model', model),
      ],
      isolation: runsCommands ? 'none' : 'claude-code permissions',
    };
  },

  reader() {
    // A message comes once for each of its parts, each time with the usage of the whole.
    const messages = new Map<string, { input: number; output: number }>();
    return (event) => {
      if (event.type === 'result') return readResult(event);
      if (event.type === 'system') {
        const { subtype, model } = systemSchema.parse(event);
        return subtype === 'init' && model ? { spent: { model } } : {};
      }
      if (event.type !== 'assistant') return {};
      const { id, content, usage } = assistantSchema.parse(event).message;
      const input = usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens;
      const all = [...messages.set(id, { input, output: usage.output_tokens }).values()];
      return {
        tools: content
          .filter(({ type }) => type === 'tool_use')
          .map((call) => ({ name: call.name, detail: detailOf(call.input) })),
        spent: {
          input_tokens: sum(all.map((message) => message.input)),
          output_tokens: sum(all.map((message) => message.output)),
          complete: false,
        },
      };
    };
  },
};
