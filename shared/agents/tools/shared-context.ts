import { z } from 'zod';
import { CONTEXT_LIMITS, contextKeySchema } from '../../context/entry.js';
import { ContextStore, VersionConflict } from '../../context/store.js';
import type { Dispatch } from '../../domain/dispatch.js';
import { excerpt } from '../../domain/stored-text.js';
import { hasCode } from '../../errors.js';
import type { AgentContext } from '../context.js';
import { builtInTool, ToolError } from './tool.js';

const PREVIEW_CHARACTERS = 60;

const scopeSchema = z.enum(['task', 'project']).optional();

/** Even a refused write would tell a blind agent what others have done, so it gets no store at all. */
function storeOf({ agent, execution, storage, phrase }: AgentContext, scope = 'task'): ContextStore {
  if (agent.blind) throw new ToolError(phrase('context_blind'));
  const { task } = execution;
  return new ContextStore(storage, scope === 'task' ? task : { project: task.project });
}

/** Checked here, so that the pattern is not sent to the model with every call. */
function checked(key: string): string {
  const { error } = contextKeySchema.safeParse(key);
  if (error) throw new ToolError(`key: ${error.issues[0]?.message ?? ''}`);
  return key;
}

/** The tools that a subtask is told of although it stands alone, because its goal or instructions speak of them. */
export function contextToolsAskedFor({ goal, instructions }: Dispatch): string[] {
  const isMentioned = /\b(shared |project |read_|write_)context\b/i.test(`${goal}\n${instructions}`);
  return isMentioned ? contextTools.map(({ spec }) => spec.name) : [];
}

export const contextTools = [
  builtInTool({
    name: 'read_context',
    parameters: z.object({ key: z.string().optional(), scope: scopeSchema }),
    async run({ key, scope }, context) {
      const { phrase } = context;
      const store = storeOf(context, scope);
      if (key) {
        const entry = await store.read(checked(key));
        return {
          text: entry
            ? phrase('context_entry', { version: entry.version, value: entry.value })
            : phrase('context_absent'),
        };
      }
      const { items } = await store.list({ after: undefined, limit: 2 * CONTEXT_LIMITS.keys });
      const lines = items.map(
        ({ key, value }) => `${key}: ${JSON.stringify(excerpt(value, PREVIEW_CHARACTERS))}`,
      );
      return { text: lines.join('\n') || phrase('context_empty') };
    },
  }),

  builtInTool({
    name: 'write_context',
    parameters: z.object({
      key: z.string(),
      // Models often give a number or an object where text was asked for.
      value: z.preprocess(
        (value) => (typeof value === 'string' || value == null ? value : JSON.stringify(value)),
        z.string(),
      ),
      if_version: z.number().optional(),
      scope: scopeSchema,
    }),
    async run({ key, value, if_version, scope }, context) {
      const { execution, agent, history, phrase } = context;
      const { task, dispatch } = execution;
      try {
        const { version } = await storeOf(context, scope).write({
          key: checked(key),
          value,
          if_version,
          author: { agent: agent.name, task_id: task.task_id, subtask_id: dispatch.subtask_id },
          // A worker that resumes the execution comes to this call with the same history.
          request: `${dispatch.execution_id}#${history.length}`,
        });
        return { text: phrase('context_saved', { version }) };
      } catch (error) {
        if (error instanceof VersionConflict && error.current)
          throw new ToolError(
            phrase('context_conflict', { version: error.current.version, value: error.current.value }),
          );
        throw hasCode(error, 'version_conflict', 'too_large', 'invalid_input')
          ? new ToolError(error.message)
          : error;
      }
    },
  }),
];
