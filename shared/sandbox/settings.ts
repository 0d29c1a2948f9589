import { z } from 'zod';

/** Strongest first. */
export const ISOLATION_LEVELS = [
  'bubblewrap',
  'sandbox-exec',
  'node-permission+netns',
  'node-permission',
] as const;

export type IsolationLevel = (typeof ISOLATION_LEVELS)[number];

/** `NAME=` in a `.env` file means the same as no line. */
const variable = <Schema extends z.ZodType>(schema: Schema): z.ZodPreprocess<Schema> =>
  z.preprocess((value) => (value === '' ? undefined : value), schema);

const wholeNumber = (min: number): z.ZodCoercedNumber => {
  const error = `give a whole number of at least ${min}`;
  return z.coerce.number({ error }).int({ error }).min(min, { error });
};

export interface SandboxSettings {
  /** `auto` takes the strongest level that works. Any other value is used or refused, never replaced. */
  readonly isolation: IsolationLevel | 'auto';
  /** Lets commands that Node's permission model cannot hold run without it, where nothing stronger works. */
  readonly allowUnconfined: boolean;
  readonly memoryMb: number;
  /** How much a check may write, beyond its own files. */
  readonly diskMb: number;
  /** How many checks run at once. Default: what the cores and memory allow. */
  readonly concurrency: number | undefined;
}

/** Parses an environment, ignoring the variables of others. */
export const sandboxSettingsSchema: z.ZodType<SandboxSettings> = z
  .object({
    MUSTER_SANDBOX: variable(z.enum(['auto', ...ISOLATION_LEVELS]).default('auto')),
    MUSTER_SANDBOX_ALLOW_UNCONFINED: variable(z.stringbool().default(false)),
    MUSTER_SANDBOX_MEMORY_MB: variable(wholeNumber(128).default(1024)),
    MUSTER_SANDBOX_DISK_MB: variable(wholeNumber(1).default(512)),
    MUSTER_SANDBOX_CONCURRENCY: variable(wholeNumber(1).optional()),
  })
  .transform((env) => ({
    isolation: env.MUSTER_SANDBOX,
    allowUnconfined: env.MUSTER_SANDBOX_ALLOW_UNCONFINED,
    memoryMb: env.MUSTER_SANDBOX_MEMORY_MB,
    diskMb: env.MUSTER_SANDBOX_DISK_MB,
    concurrency: env.MUSTER_SANDBOX_CONCURRENCY,
  }));
