import { z } from 'zod';
import { agentSchema } from '../../agents/definition.js';
import { DEFINITION_LIMITS, FORMATS, KINDS, OUTCOMES, templateSchema } from '../../definitions/entry.js';
import { DEFINITION_PATH } from '../../definitions/folder.js';
import { boundedList } from '../../domain/plan.js';
import { fieldProblemSchema, pageQuerySchema } from './common.js';

const MAX_VERSION = 1e9;
const versionNumber = z.coerce.number().int().min(0).max(MAX_VERSION);
const originSchema = z
  .enum(['built_in', 'override', 'project'])
  .describe("An `override` is the project's own, in place of a built-in.");

export const pinQuerySchema = z.strictObject({
  task_id: z
    .string()
    .regex(/^[\w-]{1,100}$/, "give a task's id")
    .optional()
    .describe('As this task sees them.'),
});
export const definitionQuerySchema = pageQuerySchema.extend({
  ...pinQuerySchema.shape,
  origin: z
    .enum([...originSchema.options, 'own'])
    .optional()
    .describe('`own` is all but the built-ins.'),
});
export const conditionQuerySchema = z.strictObject({
  if_version: versionNumber
    .optional()
    .describe('Only if this version is live. 0: only if the project has none of its own.'),
});
export const diffQuerySchema = z.strictObject({
  from: versionNumber.optional().describe('Default: the version before `to`. 0 is the built-in.'),
  to: versionNumber.optional().describe('Default: the latest.'),
});
export const restoreRequestSchema = z.strictObject({
  version: z
    .int()
    .min(1, 'must be 1 or more; to go back to the built-in, delete the definition')
    .max(MAX_VERSION),
});

export const pushRequestSchema = z.strictObject({
  files: boundedList(
    z.strictObject({
      path: z
        .string()
        .regex(
          DEFINITION_PATH,
          'give NAME.EXT or templates/NAME.EXT, where EXT is yaml, json, md or txt, or workflows/NAME.yaml',
        ),
      text: z.string(),
    }),
    DEFINITION_LIMITS.filesAtOnce,
    'files',
    'send them in several requests',
  ),
  prune: z
    .union([z.boolean(), z.array(z.enum(KINDS)).max(KINDS.length)])
    .default(false)
    .describe("Also remove the project's own definitions, of all kinds or of these, that no file defines."),
  dry_run: z.boolean().default(false).describe('Say what would change, and change nothing.'),
});

export const stampSchema = z.object({
  id: z.string().describe('`NAME@VERSION`'),
  name: z.string(),
  version: z.int().describe('0 for a built-in.'),
  origin: originSchema,
  created_at: z.string().nullable(),
  created_by: z.object({ id: z.string(), name: z.string() }).nullable(),
});
export const writtenSchema = stampSchema.extend({
  format: z.enum(FORMATS),
  source: z.string().describe('As it was written, comments and all.'),
  warnings: z.array(fieldProblemSchema).optional().describe('In the answer to a change.'),
});

export const versionSchema = stampSchema.meta({ id: 'DefinitionVersion' });
const modelInUse = {
  effective_model: z
    .string()
    .nullable()
    .describe('The model that it would run on now. Null if none is set up, or a runner does its work.'),
};
export const agentSummarySchema = stampSchema
  .extend(modelInUse)
  .extend(agentSchema.pick({ role: true, description: true, skills: true }).shape)
  .meta({ id: 'AgentSummary' });
export const agentViewSchema = writtenSchema
  .extend({ ...agentSchema.shape, ...modelInUse })
  .meta({ id: 'Agent' });
export const templateViewSchema = writtenSchema
  .extend({ ...templateSchema.shape, variables: z.array(z.string()).describe('Those that it may use.') })
  .meta({ id: 'Template' });

export const removalSchema = z.object({
  id: z.string().describe('The version that was live. It stays in the history.'),
  name: z.string(),
  built_in: z.boolean().describe('Whether a built-in has taken its place.'),
});
export const diffSchema = z.object({
  from: z.int(),
  to: z.int(),
  diff: z.string().describe('A unified diff of what the two mean. It is empty if that is the same.'),
});
export const validationSchema = z.object({
  valid: z.boolean(),
  errors: z.array(fieldProblemSchema),
  warnings: z.array(fieldProblemSchema),
});
export const pushResultSchema = z.object({
  id: z.string().describe('What changed, as the audit log has it.'),
  changes: z.array(
    z.object({ kind: z.enum(KINDS), name: z.string(), version: z.int(), outcome: z.enum(OUTCOMES) }),
  ),
  warnings: z.array(fieldProblemSchema),
});

/** An override of a built-in may leave out any field. */
export type AgentRequest = Partial<z.input<typeof agentSchema>>;
export type AgentView = z.infer<typeof agentViewSchema>;
export type AgentSummaryView = z.infer<typeof agentSummarySchema>;
export type TemplateView = z.infer<typeof templateViewSchema>;
export type VersionView = z.infer<typeof versionSchema>;
export type RemovalView = z.infer<typeof removalSchema>;
export type DiffView = z.infer<typeof diffSchema>;
export type ValidationView = z.infer<typeof validationSchema>;
export type PushRequest = z.input<typeof pushRequestSchema>;
export type PushResultView = z.infer<typeof pushResultSchema>;
