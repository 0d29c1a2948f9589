import { z } from 'zod';
import { MusterError } from '../../errors.js';
import { parseToolArguments } from '../../models/structured.js';
import type { ToolSpec } from '../../ports/models.js';
import type { Change } from '../../workspace/workspace.js';
import type { AgentContext } from '../context.js';

/** A tool never changes the files itself. It returns its changes, which are journaled and then applied. */
export interface ToolResult {
  readonly text: string;
  readonly changes?: readonly Change[];
}

export interface Tool {
  /** Its description is the phrase `tool_NAME`. */
  readonly spec: Omit<ToolSpec, 'description'>;
  run(rawArguments: string, context: AgentContext): Promise<ToolResult>;
}

/** A mistake that the model can mend. Its message becomes the tool's result. */
export class ToolError extends MusterError {
  constructor(message: string) {
    super('invalid_input', message);
  }
}

export function defineTool<Arguments>(definition: {
  readonly name: string;
  readonly parameters: z.ZodType<Arguments>;
  readonly run: (parsed: Arguments, context: AgentContext) => Promise<ToolResult> | ToolResult;
}): Tool {
  const { name } = definition;
  const { $schema, ...parameters } = z.toJSONSchema(definition.parameters, { io: 'input' });
  return {
    spec: { name, parameters },
    async run(rawArguments, context) {
      const parsed = parseToolArguments(rawArguments, definition.parameters);
      if (!parsed.ok) throw new ToolError(parsed.problem);
      return definition.run(parsed.value, context);
    },
  };
}
