import { z } from 'zod';
import { LESSON_LIMITS, lessonSchema } from '../../learning/lessons/lesson.js';
import { pageQuerySchema } from './common.js';

const name = z.string().min(1).max(100);

const fields = {
  text: z.string().trim().min(1, 'is empty; write what the agent should know').max(LESSON_LIMITS.characters),
  agent: name.nullable().describe('Null for every author.'),
  key_id: name.nullable().describe('The key whose tasks it is for, or null for the whole project.'),
  pinned: z.boolean().describe('Give it first, whatever the task, and never evict it.'),
};

export const lessonRequestSchema = z.strictObject({
  text: fields.text,
  kind: lessonSchema.shape.kind.default('memory'),
  agent: fields.agent.default(null),
  key_id: fields.key_id.default(null),
  pinned: fields.pinned.default(false),
});

export const lessonEditSchema = z.strictObject({
  text: fields.text.exactOptional(),
  agent: fields.agent.exactOptional(),
  key_id: fields.key_id.exactOptional(),
  pinned: fields.pinned.exactOptional(),
});

export const lessonApprovalSchema = z.strictObject({
  text: z
    .string()
    .max(LESSON_LIMITS.characters)
    .optional()
    .describe('The text that was read. If the lesson now has another, it is not approved.'),
});

export const lessonQuerySchema = pageQuerySchema.extend({
  q: z.string().max(200).optional().describe('Words to search for. The best matches then come first.'),
  agent: name.optional(),
  kind: lessonSchema.shape.kind.optional(),
  status: lessonSchema.shape.status.optional(),
  key_id: name.optional(),
  task_id: name.optional().describe('Only what this task taught.'),
  pinned: z.stringbool().optional(),
});

export const lessonDetailSchema = lessonSchema
  .extend({ used_by: z.array(z.string()).describe('The latest finished tasks that were given it.') })
  .meta({ id: 'LessonDetail' });

export const memorySchema = z.object({ agent: z.string(), markdown: z.string() }).meta({ id: 'Memory' });

export type LessonRequest = z.input<typeof lessonRequestSchema>;
export type LessonEditRequest = z.input<typeof lessonEditSchema>;
export type LessonApproval = z.input<typeof lessonApprovalSchema>;
export type LessonQuery = Partial<z.output<typeof lessonQuerySchema>>;
export type LessonDetail = z.infer<typeof lessonDetailSchema>;
export type Memory = z.infer<typeof memorySchema>;
