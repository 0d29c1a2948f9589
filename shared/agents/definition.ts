import { z } from 'zod';
import { topicsSchema } from '../domain/mail.js';
import { LIMITS } from '../domain/limits.js';
import { ROLES } from '../domain/roles.js';
import { runnerChoiceSchema } from '../runners/choice.js';
import { agentChecksSchema } from './agent-checks.js';
import { permissionsSchema } from './permissions.js';

/** Of a template too. A name goes into a header, a path and a storage key. */
export const AGENT_NAME = /^[A-Za-z0-9][\w-]{0,63}$/;

const word = z.string().trim().min(1, 'is empty; give a name').max(100);
const modelName = z.string().regex(/^[!-~]{1,200}$/, "give a model's name, with no spaces");
const jsonSchema = z.record(z.string(), z.unknown());

/** All of an agent but its name and prompt. Users write these too, so bound every field. */
export const definitionSchema = z.strictObject({
  role: z.enum(ROLES),
  /** What the planner is told of the agent. One with no description is not offered to it. */
  description: z.string().trim().max(500).optional(),
  /** What it is good at. Work that another agent declines is routed by these. */
  skills: z.array(word).max(50).default([]),
  /** The planner is shown it apart, before the others. In one list, small models choose it for anything. */
  seldom_needed: z.boolean().default(false),
  model: modelName.optional(),
  /** An outside program does its work, on a runner, in place of a model with tools. */
  runner: runnerChoiceSchema.optional(),
  /** Default: those of `MODEL_FALLBACKS`. */
  fallback_models: z.array(modelName).max(10).optional(),
  tools: z.array(word).max(200).default([]),
  /** Its instructions must be a JSON object that fits this. */
  input_schema: jsonSchema.optional(),
  /** Its answer must hold a JSON object that fits this, which is then all its output. */
  output_schema: jsonSchema.optional(),
  max_output_tokens: z.int().min(1).max(1_000_000).default(4_096),
  max_turns: z.int().min(1).max(1_000).default(20),
  /** Once its turns after the brief hold about this many tokens, the older ones are compacted. */
  compact_at_tokens: z.int().min(1_000).max(10_000_000).default(64_000),
  timeout_seconds: z.number().positive().max(LIMITS.timeoutSeconds).default(1_800),
  /** Its changes are not meant to alter what the code does, so no test need go from failing to passing. */
  keeps_behaviour: z.boolean().default(false),
  may_write: z.enum(['anything', 'tests', 'all_but_tests']).default('anything'),
  /** Rules that allow, deny or ask a person, by tool and by path. */
  permissions: permissionsSchema.default([]),
  /** Commands that run in the sandbox after a tool, or before its answer is accepted. */
  checks: agentChecksSchema.optional(),
  /** It sees the files as the user supplied them, and no other agent's changes or output, unless that is shared. */
  blind: z.boolean().default(false),
  /** Its output reaches every subtask that builds on its own, however indirectly, and the reviewer. */
  shares_output: z.boolean().default(false),
  /** What the sandbox must show before its answer is accepted. */
  finishes_when: z.enum(['its_tests_fail', 'checks_pass']).optional(),
  /** The tools whose results are added to its output, word for word. */
  hands_on: z.array(word).max(200).default([]),
  /** An address in its output that it did not fetch is flagged. */
  cites_sources: z.boolean().default(false),
  /** The agent that takes its place when the gate sends the files back. Default: itself. */
  mended_by: word.optional(),
  /** More tools, of which it is told only when its task has other subtasks and an ample budget. */
  in_a_team: z.array(word).max(100).default([]),
  /** The agents that it may delegate to, ask by name, or decline to. Default: all. */
  delegates: z.array(word).max(100).optional(),
  /** The topics whose mail it reads. */
  topics: topicsSchema.default([]),
});

/** An agent as a user writes it. */
export const agentSchema = definitionSchema.extend({
  prompt: z.string().trim().min(1, 'is empty; say what the agent does').max(100_000),
});

export type AgentFields = z.infer<typeof agentSchema>;
export type Definition = z.infer<typeof definitionSchema>;

/** Every tool that the agent may call, whether or not it is told of it. */
export function grantsOf({ tools, in_a_team }: Pick<Definition, 'tools' | 'in_a_team'>): string[] {
  return [...new Set([...tools, ...in_a_team])];
}
