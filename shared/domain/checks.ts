import { z } from 'zod';

/** The name of a runner, or of something that one offers. */
export const labelSchema = z
  .string()
  .regex(/^[A-Za-z0-9][\w.-]{0,63}$/, 'give up to 64 letters, digits, dots, hyphens and underscores');

export const ranOnSchema = z.object({
  runner: z.string(),
  key_id: z.string(),
  /** The outside program and its version, if one was used. */
  program: z.string().nullable(),
});

/** Marks evidence that a runner reported from its own machine, and that Muster did not see for itself. */
export type RanOn = z.infer<typeof ranOnSchema>;

export const checkSchema = z.strictObject({
  name: z.string().min(1).max(100),
  command: z
    .array(z.string().max(4096), {
      error: 'give the program and its arguments as a list, such as ["node", "--test"]',
    })
    .min(1)
    .max(200)
    .describe('The program and its arguments. No shell reads them.'),
  protected: z
    .array(z.string().min(1).max(500))
    .max(200)
    .optional()
    .describe(
      'Globs of supplied files that agents must not change. Default: the tests and their configuration.',
    ),
  timeout_seconds: z.int().min(1).max(600).optional().describe('Default: 120.'),
  runs_on: labelSchema
    .optional()
    .describe('Run it on a runner that offers this label. Default: in the sandbox.'),
});

/** A command that must succeed on the files before they are released. */
export type Check = z.infer<typeof checkSchema>;

const checkUsageSchema = z.object({
  /** Null in a container, whose processes belong to its engine. */
  cpu_ms: z.number().nullable(),
  /** Of all its processes together. Null if it ended before it could be measured. */
  peak_memory_mb: z.number().nullable(),
  /** Spent on installing and building before it ran. Null if there was nothing to install or build. */
  install_ms: z.number().nullable(),
  /** Whether all of that came from the cache. */
  install_cached: z.boolean().nullable(),
});

export const checkResultSchema = z.object({
  name: z.string(),
  command: z.array(z.string()),
  passed: z.boolean(),
  /** Why the check did not pass, in one sentence for the author. */
  reason: z.string().nullable(),
  exit_code: z.int().nullable(),
  /** What the command printed, cut to a few kilobytes. */
  output: z.string(),
  /** The test runner that the command reached, if it is a known one. */
  runner: z.string().nullable(),
  tests: z.object({ passed: z.int(), failed: z.int(), skipped: z.int() }).nullable(),
  /** The isolation that was in force, such as `bubblewrap`. */
  isolation: z.string(),
  ran_on: ranOnSchema.optional(),
  duration_ms: z.number(),
  usage: checkUsageSchema.optional(),
});

export type CheckResult = z.infer<typeof checkResultSchema>;

export const testOutcomesSchema = z.record(z.string(), z.enum(['passed', 'failed', 'skipped']));

/** Every test that a runner reported, by its id: its file, " > " and its name, and " #2" if that repeats. */
export type TestOutcomes = z.infer<typeof testOutcomesSchema>;
