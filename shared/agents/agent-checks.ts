/** A definition's `checks`: commands that Muster runs in the sandbox after a tool, or before it accepts an answer. */
import { z } from 'zod';
import { checkSchema } from '../domain/checks.js';
import { pathPatternsSchema, toolPatternsSchema } from './permissions.js';

const MAX_CHECKS = 10;

const agentCheckSchema = checkSchema.omit({ protected: true }).extend({
  /** It runs only if a file that matches was written. Default: it always runs. */
  paths: pathPatternsSchema.optional(),
});

export const agentChecksSchema = z.strictObject({
  after_tool: z
    .array(agentCheckSchema.extend({ tools: toolPatternsSchema }))
    .max(MAX_CHECKS)
    .optional(),
  before_finishing: z.array(agentCheckSchema).max(MAX_CHECKS).optional(),
});

export type AgentCheck = z.infer<typeof agentCheckSchema>;
