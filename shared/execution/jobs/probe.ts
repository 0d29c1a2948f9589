/** Tries a role's model from where the role runs, with the keys that only it holds. Its output is a list of diagnoses. */
import { z } from 'zod';
import type { AgentContext } from '../../agents/context.js';
import {
  failed,
  ok,
  PROBE_INSTRUCTIONS,
  warning,
  type Diagnosis,
  type Verdict,
} from '../../diagnostics/diagnosis.js';
import { excerpt } from '../../domain/stored-text.js';
import { strictJsonSchema } from '../../models/strict-schema.js';
import { parseStructured } from '../../models/structured.js';
import type { Prompt } from '../budget/funding.js';
import type { CallResult } from '../stored-reply.js';
import type { Job } from './job.js';

/** Leaves a reasoning model room to think first. */
const MAX_OUTPUT_TOKENS = 2_048;
/** About ten tokens each, which makes twice the context that Ollama gives by default. */
const FILLER_LINES = 800;
const CODE_WORD = 'marmalade';
const ANOTHER_MODEL = 'Choose another model for this role.';

const sumSchema = z.object({ sum: z.number() });

function ask({ model }: AgentContext, content: string, more: Partial<Prompt> = {}): Promise<CallResult> {
  return model.call(
    { messages: [{ role: 'user', content }], tools: [], maxOutputTokens: MAX_OUTPUT_TOKENS, ...more },
    0,
  );
}

const quoted = (text: string): string => JSON.stringify(excerpt(text, 100));

async function tryKey(context: AgentContext): Promise<Verdict> {
  const result = await ask(context, context.phrase('probe_key'));
  if (!('fault' in result)) return ok(`${context.model.name} answers.`);
  const remedy =
    result.fault === 'permanent'
      ? 'Check the model name, its address and its key. Keys go in .env, or for AWS in `muster secrets set`.'
      : 'See that the endpoint is up and can be reached from the deployment, and ask again.';
  return failed(result.error, remedy);
}

async function tryTools(context: AgentContext): Promise<Verdict> {
  const tool = {
    name: 'report_sum',
    description: context.phrase('tool_report_sum'),
    parameters: strictJsonSchema(sumSchema),
  };
  const remedy = `${ANOTHER_MODEL} With llama.cpp, start the server with --jinja.`;
  const result = await ask(context, context.phrase('probe_tools'), { tools: [tool] });
  if ('fault' in result) return failed(result.error, remedy);
  const [call] = result.message.tool_calls;
  if (call?.name !== tool.name)
    return failed(`It called no tool, and said ${quoted(result.message.content)}.`, remedy);
  return parseStructured(call.arguments, sumSchema).ok
    ? ok('It calls tools.')
    : failed(`It called the tool with the wrong arguments, ${quoted(call.arguments)}.`, remedy);
}

async function trySchemas(context: AgentContext): Promise<Verdict> {
  const format = { name: 'sum', schema: strictJsonSchema(sumSchema) };
  const result = await ask(context, context.phrase('probe_schemas'), { format });
  if ('fault' in result) return failed(result.error, ANOTHER_MODEL);
  return parseStructured(result.message.content, sumSchema).ok
    ? ok('It answers in a given shape.')
    : failed(`Asked for JSON, it said ${quoted(result.message.content)}.`, ANOTHER_MODEL);
}

/** Some servers cut a long prompt without a word, so the question at its end is about its start. */
async function tryContext(context: AgentContext): Promise<Verdict> {
  const filler = Array.from({ length: FILLER_LINES }, (_, line) =>
    context.phrase('probe_filler', { line }),
  ).join('\n');
  const remedy =
    'Give it at least 16,000 tokens: OLLAMA_CONTEXT_LENGTH for Ollama, or --ctx-size for llama.cpp.';
  const result = await ask(context, context.phrase('probe_context', { word: CODE_WORD, filler }));
  if ('fault' in result)
    return warning(result.error, result.fault === 'context_overflow' ? remedy : 'Ask again.');
  return result.message.content.toLowerCase().includes(CODE_WORD)
    ? ok('It reads a prompt of about 8,000 tokens whole.')
    : warning('It lost the start of a prompt of about 8,000 tokens.', remedy);
}

const ABILITIES = { tools: tryTools, schemas: trySchemas, 'context size': tryContext };

export const probe: Job = async (context) => {
  const { role, instructions } = context.execution.dispatch;
  const key = await tryKey(context);
  const diagnoses: Diagnosis[] = [{ name: `${role}: key`, ...key }];
  if (key.status === 'ok' && instructions === PROBE_INSTRUCTIONS.thorough) {
    for (const [ability, attempt] of Object.entries(ABILITIES))
      diagnoses.push({ name: `${context.model.name}: ${ability}`, ...(await attempt(context)) });
  }
  return { output: JSON.stringify(diagnoses) };
};
