import { excerpt } from '../../domain/stored-text.js';
import type { ToolCall, ToolSpec } from '../../ports/models.js';
import type { Phrasebook } from '../catalog.js';
import type { AgentContext } from '../context.js';
import { cutMiddle } from '../shrink.js';
import { escalate, rejectPlan } from './escalate.js';
import { fetchUrl } from './fetch-url.js';
import { listFiles, readFile, searchFiles } from './read-files.js';
import { runChecks } from './run-checks.js';
import { ToolError, type ToolResult } from './tool.js';
import { deleteFile, editFile, writeFile } from './write-files.js';

/** Every tool. An agent's definition grants them by name. */
const TOOLS = new Map(
  [
    listFiles,
    readFile,
    searchFiles,
    writeFile,
    editFile,
    deleteFile,
    runChecks,
    fetchUrl,
    escalate,
    rejectPlan,
  ].map((tool) => [tool.spec.name, tool]),
);

const MAX_RESULT_CHARACTERS = 40_000;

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
  const { execution, copy } = context;
  const { text, changes } = await execution.step('tool', async () => {
    const result = await runTool(context, granted, call);
    return {
      ...result,
      text: await execution.contents.putText(cutMiddle(result.text, MAX_RESULT_CHARACTERS)),
    };
  });
  copy.apply(changes ?? []);
  return execution.contents.getText(text);
}

async function runTool(
  context: AgentContext,
  granted: readonly string[],
  call: ToolCall,
): Promise<ToolResult> {
  try {
    const tool = granted.includes(call.name) ? TOOLS.get(call.name) : undefined;
    if (!tool)
      throw new ToolError(
        `Unknown tool ${JSON.stringify(excerpt(call.name, 100))}. You have: ${granted.join(', ') || 'no tools'}.`,
      );
    return await tool.run(call.arguments, context);
  } catch (error) {
    if (error instanceof ToolError) return { text: `Error: ${error.message}` };
    throw error;
  }
}
