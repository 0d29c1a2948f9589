/** What the routes for projects, keys and the audit log accept and answer. */
import { z } from 'zod';
import { PROJECT_NAME } from '../../access/projects.js';
import { ACCESS_ROLES, KEY_ROLES } from '../../access/roles.js';
import { time } from './common.js';

const days = z.number().min(0).max(36_500).nullable();

export const keyRequestSchema = z.strictObject({
  name: z.string().trim().min(1).max(100).describe('Who or what holds it. The audit log shows this.'),
  role: z.enum(KEY_ROLES),
  expires_at: z.iso.datetime({ offset: true }).nullable().default(null).describe('Default: never.'),
  requests_per_minute: z
    .int()
    .min(1)
    .max(1_000_000)
    .nullable()
    .default(null)
    .describe('Default: no limit of its own.'),
});

export const projectRequestSchema = z.strictObject({
  name: z
    .string()
    .regex(PROJECT_NAME, 'use 1 to 40 lower-case letters, digits or "-", starting with a letter or digit'),
});

export const retentionRequestSchema = z.strictObject({
  archive_after_days: days.default(null).describe('Counted from when a task finished. Default: never.'),
  delete_after_days: days.default(null).describe('Counted from when a task finished. Default: never.'),
});

const via = z
  .enum(['code', 'session'])
  .optional()
  .describe("Set if it was the key's sign-in code or session that was sent.");
const holderSchema = z.object({ id: z.string(), name: z.string(), role: z.enum(ACCESS_ROLES) });
const termsSchema = holderSchema.extend({
  project: z.string(),
  expires_at: time.nullable(),
  requests_per_minute: z.int().nullable(),
});

export const keySchema = termsSchema
  .extend({ role: z.enum(KEY_ROLES), created_at: time, revoked_at: time.nullable() })
  .meta({ id: 'Key' });

export const issuedKeySchema = keySchema
  .extend({
    secret: z.string().describe('The value for `Authorization: Bearer`. It is shown only this once.'),
  })
  .meta({ id: 'IssuedKey' });

export const projectSchema = z
  .object({ name: z.string(), retention: z.object({ archive_after_days: days, delete_after_days: days }) })
  .meta({ id: 'Project' });

export const ownProjectSchema = projectSchema
  .extend({ key: termsSchema.extend({ via }).describe('The key that asked.') })
  .meta({ id: 'OwnProject' });
export const newProjectSchema = projectSchema
  .extend({ key: issuedKeySchema.describe('Its first admin key.') })
  .meta({ id: 'NewProject' });

export const auditEntrySchema = z
  .object({
    at: time,
    key: holderSchema.extend({ via }).nullable().describe('Null for a tool call that an agent was denied.'),
    action: z.string().describe("The operation's id, such as `cancelTask`."),
    target: z.record(z.string(), z.string()).describe('The ids in its path.'),
    fields: z.record(z.string(), z.unknown()).describe('Its body, without free text or lists.'),
    status: z
      .int()
      .nullable()
      .describe('Null if it is under way, or its process ended before the outcome was known.'),
    result_id: z.string().nullable().describe('The id in the answer, such as that of a new task.'),
  })
  .meta({ id: 'AuditEntry' });

export type KeyRequest = z.input<typeof keyRequestSchema>;
export type ProjectRequest = z.input<typeof projectRequestSchema>;
export type RetentionRequest = z.input<typeof retentionRequestSchema>;
export type KeyView = z.infer<typeof keySchema>;
export type IssuedKeyView = z.infer<typeof issuedKeySchema>;
export type ProjectView = z.infer<typeof projectSchema>;
export type OwnProjectView = z.infer<typeof ownProjectSchema>;
export type NewProjectView = z.infer<typeof newProjectSchema>;
export type AuditEntryView = z.infer<typeof auditEntrySchema>;
