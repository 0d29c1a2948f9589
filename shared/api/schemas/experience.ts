import { z } from 'zod';
import {
  changeSchema,
  EXPERIENCE_LIMITS,
  experienceLessonSchema,
  lessonTextSchema,
  sourceSchema,
} from '../../learning/experience/library.js';
import { resultSchema, trialSchema } from '../../learning/experience/trial.js';

const number = z.int().min(1);
const agent = z.string().min(1).max(100);
const IF_VERSION = 'Change the library only if this version is in use. 0 means that none is.';
const ifVersion = z.int().min(0).optional().describe(IF_VERSION);
const base = number.nullable().describe('The version that it is measured against, and may replace.');

export const proposalSchema = z.strictObject({
  base,
  parent: number.nullable().describe('The version to change: the base, or another with the same base.'),
  agent,
  changes: z.array(changeSchema).min(1).max(EXPERIENCE_LIMITS.changes),
  taught_by: sourceSchema,
  note: z.string().max(EXPERIENCE_LIMITS.noteCharacters).default(''),
});

export const trialRequestSchema = z.strictObject({
  results: z.array(resultSchema).min(1).max(EXPERIENCE_LIMITS.trialRollouts),
});

export const experienceRollbackSchema = z.strictObject({
  to: number.nullable().optional().describe('An earlier version, or null for none. Default: its base.'),
});

export const newExperienceLessonSchema = z.strictObject({
  agent,
  text: lessonTextSchema,
  pinned: z.boolean().default(false),
  if_version: ifVersion,
});

export const experienceEditSchema = z
  .strictObject({ text: lessonTextSchema.optional(), pinned: z.boolean().optional(), if_version: ifVersion })
  .refine(({ text, pinned }) => (text ?? pinned) !== undefined, 'give text or pinned');

export const experienceConditionSchema = z.strictObject({
  if_version: z.coerce.number().int().min(0).optional().describe(IF_VERSION),
});

export const experienceDiffQuerySchema = z.strictObject({
  from: z.coerce.number().int().min(0).optional().describe('0 means no library. Default: its base.'),
});

const lesson = experienceLessonSchema.meta({ id: 'ExperienceLesson' });

export const experienceSummarySchema = z
  .object({
    version: number,
    base,
    parent: number.nullable().describe('The version that it was made from.'),
    origin: z.enum(['learned', 'edited']),
    note: z.string().describe('What the teacher saw, or what a person changed.'),
    adopted: z.boolean(),
    lesson_count: z.int(),
    trial: trialSchema.extend({ at: z.iso.datetime() }).nullable().describe('Its held-out results.'),
    key_id: z.string(),
    created_at: z.iso.datetime(),
  })
  .meta({ id: 'ExperienceSummary' });

export const experienceVersionSchema = experienceSummarySchema
  .extend({ lessons: z.array(lesson) })
  .meta({ id: 'ExperienceVersion' });

export const experienceSchema = z
  .object({ adopted: experienceVersionSchema.nullable() })
  .meta({ id: 'Experience' });

export const experienceDiffSchema = z
  .object({
    from: number.nullable(),
    to: number,
    items: z.array(z.object({ id: z.string(), before: lesson.nullable(), after: lesson.nullable() })),
  })
  .meta({ id: 'ExperienceDiff' });

export const experienceDeletionSchema = z.object({ version: number, deleted: z.literal(true) });

export type ExperienceProposal = z.input<typeof proposalSchema>;
export type ExperienceResults = z.input<typeof trialRequestSchema>;
export type ExperienceRollback = z.input<typeof experienceRollbackSchema>;
export type NewExperienceLesson = z.input<typeof newExperienceLessonSchema>;
export type ExperienceEdit = z.input<typeof experienceEditSchema>;
export type ExperienceCondition = z.output<typeof experienceConditionSchema>;
export type ExperienceSummary = z.infer<typeof experienceSummarySchema>;
export type ExperienceVersion = z.infer<typeof experienceVersionSchema>;
export type ExperienceView = z.infer<typeof experienceSchema>;
export type ExperienceDiff = z.infer<typeof experienceDiffSchema>;
export type ExperienceDeletion = z.infer<typeof experienceDeletionSchema>;
