/** `opencode run --format json`. It has no last event: a step that calls no tool ends the run. */
import { z } from 'zod';
import { count, detailOf, failure, flag, type Adapter } from './adapter.js';

const textSchema = z.object({ part: z.object({ text: z.string() }) });

const toolSchema = z.object({
  part: z.object({
    tool: z.string(),
    state: z.object({ input: z.record(z.string(), z.unknown()).optional() }),
  }),
});

const stepSchema = z.object({
  part: z.object({
    reason: z.string(),
    cost: z.number().min(0).default(0),
    tokens: z.object({
      input: count,
      output: count,
      reasoning: count,
      cache: z.object({ read: count, write: count }).default({ read: 0, write: 0 }),
    }),
  }),
});

const errorSchema = z.object({
  error: z.object({ name: z.string(), data: z.object({ message: z.string().optional() }).optional() }),
});

export const opencode: Adapter = {
  program: 'opencode',
  capabilities: ['streaming', 'tool_events', 'cost', 'cap', 'cancel'],

  invoke({ access, model, allowCommands }) {
    const runsCommands = allowCommands && access === 'write';
    const permission = {
      edit: access === 'write' ? 'allow' : 'deny',
      bash: runsCommands ? 'allow' : 'deny',
      webfetch: 'deny',
      external_directory: 'deny',
      // What a subagent spends is not among the events.
      task: 'deny',
    };
    return {
      // With no title given, it pays a model to write one.
      args: ['run', '--format', 'json', '--title', 'muster', ...flag('--model', model)],
      // A project's own settings can name plugins and servers, which would run on this machine.
      env: { OPENCODE_PERMISSION: JSON.stringify(permission), OPENCODE_DISABLE_PROJECT_CONFIG: '1' },
      isolation: runsCommands ? 'none' : 'opencode permissions',
    };
  },

  reader() {
    const total = { input_tokens: 0, output_tokens: 0, cost_usd: 0 };
    let texts: string[] = [];
    let isInStep = false;
    return (event) => {
      switch (event.type) {
        case 'step_start':
          [texts, isInStep] = [[], true];
          return { spent: { complete: false } };
        case 'text':
          texts.push(textSchema.parse(event).part.text);
          return {};
        case 'tool_use': {
          const { tool, state } = toolSchema.parse(event).part;
          return { tools: [{ name: tool, detail: detailOf(state.input) }] };
        }
        case 'step_finish': {
          const { reason, cost, tokens } = stepSchema.parse(event).part;
          isInStep = false;
          total.input_tokens += tokens.input + tokens.cache.read + tokens.cache.write;
          total.output_tokens += tokens.output + tokens.reasoning;
          total.cost_usd += cost;
          const complete = reason !== 'tool-calls';
          // It gives 0 for a model whose price it does not know.
          const spent = { ...total, cost_usd: total.cost_usd > 0 ? total.cost_usd : null, complete };
          if (!complete) return { spent };
          const isWhole = reason === 'stop';
          return {
            spent,
            ending: isWhole ? { answer: texts.join('\n') } : failure(`Its reply ended with "${reason}".`),
          };
        }
        case 'error': {
          const { name, data } = errorSchema.parse(event).error;
          return { spent: { complete: !isInStep }, ending: failure(data?.message ?? name) };
        }
        default:
          return {};
      }
    };
  },
};
