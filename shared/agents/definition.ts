import { z } from 'zod';
import { topicsSchema } from '../domain/mail.js';
import { ROLES } from '../domain/roles.js';
import { runnerChoiceSchema } from '../runners/choice.js';
import { agentChecksSchema } from './agent-checks.js';
import { permissionsSchema } from './permissions.js';

/** All of an agent but its name and prompt. Users write these too, so bound every field. */
export const definitionSchema = z.strictObject({
  role: z.enum(ROLES),
  /** What the planner is told of the agent. One with no description is not offered to it. */
  description: z.string().optional(),
  /** What it is good at. Work that another agent declines is routed by these. */
  skills: z.array(z.string()).default([]),
  /** The planner is shown it apart, before the others. In one list, small models choose it for anything. */
  seldom_needed: z.boolean().default(false),
  model: z.string().optional(),
  /** An outside program does its work, on a runner, in place of a model with tools. */
  runner: runnerChoiceSchema.optional(),
  /** Default: those of `MODEL_FALLBACKS`. */
  fallback_models: z.array(z.string()).optional(),
  tools: z.array(z.string()).default([]),
  max_output_tokens: z.int().positive().default(4_096),
  max_turns: z.int().positive().default(20),
  timeout_seconds: z.number().positive().default(1_800),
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
  hands_on: z.array(z.string()).default([]),
  /** An address in its output that it did not fetch is flagged. */
  cites_sources: z.boolean().default(false),
  /** The agent that takes its place when the gate sends the files back. Default: itself. */
  mended_by: z.string().optional(),
  /** More tools, of which it is told only when its task has other subtasks and an ample budget. */
  in_a_team: z.array(z.string().max(100)).max(100).default([]),
  /** The agents that it may delegate to, ask by name, or decline to. Default: all. */
  delegates: z.array(z.string().max(100)).max(100).optional(),
  /** The topics whose mail it reads. */
  topics: topicsSchema.default([]),
});

export type Definition = z.infer<typeof definitionSchema>;
