import { excerpt } from '../../domain/stored-text.js';
import type { ToolCall, ToolSpec } from '../../ports/models.js';
import type { Phrasebook } from '../catalog.js';
import type { AgentContext } from '../context.js';
import { recordResult } from './record.js';
import { TOOLS } from './registry.js';
import { ToolError } from './tool.js';

/** False for a tool that needs a service which is not configured. */
export function isAvailable(name: string, context: AgentContext): boolean {
  return TOOLS.get(name)?.isAvailable?.(context) ?? true;
}

export function toolSpecs(names: readonly string[], phrase: Phrasebook): ToolSpec[] {
  const specs = names.flatMap((name) => TOOLS.get(name)?.spec ?? []);
  return specs.map(({ name, parameters }) => ({ name, description: phrase(`tool_${name}`), parameters }));
}

/** Runs a call once, however often its execution is resumed, and resolves to what the model is told. */
export async function callTool(
  context: AgentContext,
  granted: readonly string[],
  call: ToolCall,
): Promise<string> {
  const name = excerpt(call.name, 100);
  const { text } = await recordResult(context, name, () => {
    const tool = granted.includes(call.name) ? TOOLS.get(call.name) : undefined;
    if (!tool)
      throw new ToolError(
        `Unknown tool ${JSON.stringify(name)}. You have: ${granted.join(', ') || 'no tools'}.`,
      );
    return tool.run(call.arguments, context);
  });
  return context.execution.contents.getText(text);
}
