/** `codex exec --json`. It counts its tokens only at the end, and never in dollars. */
import { z } from 'zod';
import { count, failure, flag, type Adapter } from './adapter.js';

const itemSchema = z.object({
  item: z.object({
    id: z.string(),
    type: z.string(),
    text: z.string().default(''),
    command: z.string().optional(),
    tool: z.string().optional(),
    query: z.string().optional(),
    changes: z.array(z.object({ path: z.string() })).default([]),
  }),
});

// Cached and reasoning tokens are within these.
const completedSchema = z.object({ usage: z.object({ input_tokens: count, output_tokens: count }) });
const failedSchema = z.object({ error: z.object({ message: z.string() }) });

const TOOL_ITEMS = ['command_execution', 'file_change', 'mcp_tool_call', 'web_search'];

export const codex: Adapter = {
  program: 'codex',
  capabilities: ['streaming', 'tool_events', 'cancel'],

  invoke({ access, model }) {
    const sandbox = access === 'write' ? 'workspace-write' : 'read-only';
    return {
      args: [
        'exec',
        '--json',
        '--skip-git-repo-check',
        '--ephemeral',
        '--sandbox',
        sandbox,
        ...flag('--model', model),
      ],
      isolation: `codex ${sandbox}`,
    };
  },

  reader() {
    /** The items that the model has produced. One of the type `error` is only a warning. */
    const items = new Set<string>();
    let answer = '';
    return (event) => {
      switch (event.type) {
        case 'item.started':
        case 'item.completed': {
          const { id, type, text, command, tool, query, changes } = itemSchema.parse(event).item;
          if (type === 'agent_message') answer = text;
          if (type === 'error' || items.has(id)) return {};
          items.add(id);
          const detail = command ?? tool ?? query ?? changes.map(({ path }) => path).join(', ');
          return { tools: TOOL_ITEMS.includes(type) ? [{ name: type, detail }] : [] };
        }
        case 'turn.completed':
          return { spent: { ...completedSchema.parse(event).usage, complete: true }, ending: { answer } };
        case 'turn.failed':
          // It gives no count here. If the model produced nothing, the first call was refused.
          return {
            spent: { complete: items.size === 0 },
            ending: failure(failedSchema.parse(event).error.message),
          };
        default:
          return {};
      }
    };
  },
};
