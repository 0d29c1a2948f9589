/** Holds an agent to its `input_schema` and `output_schema`. */
import type { z } from 'zod';
import type { Dispatch } from '../domain/dispatch.js';
import type { SubtaskSpec } from '../domain/plan.js';
import { describeProblems, MusterError, problemsOf, type Problem } from '../errors.js';
import { parseJson } from '../json.js';
import { strictFormOf } from '../models/strict-schema.js';
import { parseStructured, type Parsed } from '../models/structured.js';
import type { JsonSchema, ModelRequest } from '../ports/models.js';
import type { Section } from './brief.js';
import { canWrite } from './can-write.js';
import type { Agent, AgentCatalog } from './catalog.js';
import type { AgentContext } from './context.js';
import { compileSchema, describeFlaws } from './json-schema.js';

const MAX_PROBLEMS = 10;

/** A mender has another's instructions, and nothing reads its output. An answer has its asker's schema. */
const isBound = ({ kind }: Pick<Dispatch, 'kind'>): boolean => kind === 'work' || kind === 'delegate';

async function parserOf(schema: JsonSchema): Promise<z.ZodType> {
  const compiled = await compileSchema(schema);
  if ('parser' in compiled) return compiled.parser;

  throw new MusterError('bad_settings', `An agent's schema cannot be used: ${describeFlaws(compiled.flaws)}`);
}

/** Why these instructions are not what the agent takes. Nothing is repaired, because a guess would then be worked on. */
export async function inputProblem(
  { name, input_schema }: Agent,
  instructions: string,
): Promise<string | undefined> {
  if (!input_schema) return undefined;
  const wanted = `must be one JSON object that fits the input_schema of "${name}"`;
  const input = parseJson(instructions);
  if (input === undefined) return wanted;
  const { error } = (await parserOf(input_schema)).safeParse(input);
  return error && `${wanted} (${describeProblems(problemsOf(error))})`;
}

/** For a plan whose agents are known to exist. */
export async function inputProblems(
  subtasks: readonly Pick<SubtaskSpec, 'agent' | 'instructions'>[],
  agents: AgentCatalog,
): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (const [index, { agent, instructions }] of subtasks.entries()) {
    const message = await inputProblem(await agents.get(agent), instructions);
    if (message) problems.push({ field: `subtasks[${index}].instructions`, message });
    if (problems.length === MAX_PROBLEMS) break;
  }
  return problems;
}

/** The last defence, for work that came by no checked way. Another attempt would fail alike. */
export async function requireInput({ agent, execution: { dispatch } }: AgentContext): Promise<void> {
  const problem = isBound(dispatch) && (await inputProblem(agent, dispatch.instructions));
  if (problem) throw new MusterError('invalid_input', `The instructions ${problem}.`);
}

function outputSchemaOf({ agent, execution }: AgentContext): JsonSchema | undefined {
  return isBound(execution.dispatch) ? agent.output_schema : undefined;
}

export function outputSection(context: AgentContext): Section {
  const schema = outputSchemaOf(context);
  const text = schema ? context.phrase('output_schema', { schema: JSON.stringify(schema) }) : '';
  return { title: context.phrase('title_output'), text };
}

/** A correction under a format has no tools, so an agent that may have files to mend is given none. */
export function outputFormat(context: AgentContext): ModelRequest['format'] {
  const { agent } = context;
  const schema = outputSchemaOf(context);
  if (!schema || canWrite(agent) || (agent.finishes_when ?? agent.checks ?? agent.runner)) return undefined;
  const strict = strictFormOf(schema);
  return strict && { name: 'output', schema: strict };
}

/** The JSON in an answer and nothing else, or what must be mended. Undefined if any answer will do. */
export async function readOutput(context: AgentContext, answer: string): Promise<Parsed<string> | undefined> {
  const schema = outputSchemaOf(context);
  if (!schema) return undefined;
  const parsed = parseStructured(answer, await parserOf(schema));
  return parsed.ok ? { ok: true, value: JSON.stringify(parsed.value) } : parsed;
}
