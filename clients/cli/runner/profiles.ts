/** What the machine's owner lets a runner do. No order from a deployment can widen it. */
import { execFile } from 'node:child_process';
import { homedir } from 'node:os';
import { promisify } from 'node:util';
import { z } from 'zod';
import { decodeText } from '../../../shared/decode-text.js';
import { readDocument } from '../../../shared/definitions/document.js';
import { LIMITS } from '../../../shared/domain/limits.js';
import { describeProblems, invalidInput, MusterError, problemsOf } from '../../../shared/errors.js';
import {
  modelNameSchema,
  nameSchema,
  RUNNER_LIMITS,
  type Program,
} from '../../../shared/runners/protocol.js';
import { causeOf } from '../../../shared/sandbox/isolation.js';
import { readInput } from '../input/files.js';
import { ADAPTER_NAMES, ADAPTERS, type AdapterName } from './adapters/index.js';
import { shortLine } from './observer.js';
import { environmentOf } from './run-program.js';

const VERSION_TIMEOUT_MS = 30_000;

const seconds = z.number().positive().max(LIMITS.timeoutSeconds);
const variables = z.record(z.string().regex(/^[A-Za-z_]\w*$/), z.coerce.string()).default({});

const programSchema = z.strictObject({
  /** Default: the profile's name. */
  adapter: z.enum(ADAPTER_NAMES).optional(),
  /** Default: the adapter's program, from PATH. */
  command: z.array(z.string().min(1)).min(1).optional(),
  args: z.array(z.string()).default([]),
  env: variables,
  model: modelNameSchema.optional(),
  allow_commands: z.boolean().default(false),
  timeout_seconds: seconds.default(1_800),
  idle_seconds: seconds.default(600),
});

const checksSchema = z.strictObject({
  /** Without the sandbox, so that a check can reach this machine's database or Docker. */
  unconfined: z.boolean().default(false),
  env: variables,
  /** For installing and running together. The check's own limit holds too. */
  timeout_seconds: seconds.default(1_800),
});

/** A name with nothing after it, which YAML reads as null, takes the defaults. */
const named = <Schema extends z.ZodType>(schema: Schema) =>
  z
    .record(
      nameSchema,
      z.preprocess((value) => value ?? {}, schema),
      {
        error: ({ code }) =>
          code === 'invalid_key'
            ? 'give a name of letters, digits, dots, hyphens and underscores'
            : undefined,
      },
    )
    .refine(
      (all) => Object.keys(all).length <= RUNNER_LIMITS.profiles,
      `give at most ${RUNNER_LIMITS.profiles}`,
    )
    .default({});

export const profilesSchema = z.strictObject({ programs: named(programSchema), checks: named(checksSchema) });

export interface ProgramProfile extends z.infer<typeof programSchema> {
  readonly adapter: AdapterName;
  readonly command: string[];
}

export type ChecksProfile = z.infer<typeof checksSchema>;

export interface Profiles {
  readonly programs: ReadonlyMap<string, ProgramProfile>;
  readonly checks: ReadonlyMap<string, ChecksProfile>;
}

/** `source` is where the value came from, for errors. */
export function parseProfiles(value: unknown, source: string): Profiles {
  const refusal = (reason: string): MusterError => new MusterError('invalid_input', `${source}: ${reason}`);
  const { data, error } = profilesSchema.safeParse(value);
  if (error) throw refusal(describeProblems(problemsOf(error)));
  const programs = Object.entries(data.programs).map(([name, profile]): [string, ProgramProfile] => {
    const adapter = profile.adapter ?? ADAPTER_NAMES.find((known) => known === name);
    if (!adapter) throw refusal(`programs.${name}.adapter: give one of ${ADAPTER_NAMES.join(', ')}`);
    return [name, { ...profile, adapter, command: profile.command ?? [ADAPTERS[adapter].program] }];
  });
  return { programs: new Map(programs), checks: new Map(Object.entries(data.checks)) };
}

export function readProfiles(path: string): Profiles {
  const source = decodeText(readInput(path), path);
  const reading = readDocument({ source, format: 'yaml' }, 'checks', { numbersMayBeText: true });
  if ('problem' in reading) throw invalidInput([{ ...reading.problem, file: path }]);
  return parseProfiles(reading.fields, path);
}

/** Really starts the program, so that a runner offers only what works. Throws `bad_settings`. */
export async function describeProgram(
  name: string,
  { adapter, command, env }: ProgramProfile,
): Promise<Program> {
  const [program = '', ...args] = command;
  // Not in the working folder, whose settings the program would read.
  const options = {
    cwd: homedir(),
    env: environmentOf(env),
    timeout: VERSION_TIMEOUT_MS,
    killSignal: 'SIGKILL' as const,
  };
  const { stdout } = await promisify(execFile)(program, [...args, '--version'], options).catch(
    (cause: unknown) => {
      const message = `The program of "${name}" does not start: ${causeOf(cause)}. Install it, or give its whole path as the profile's command.`;
      throw new MusterError('bad_settings', message, { cause });
    },
  );
  const version = shortLine(/\d+\.\d+\S*/.exec(stdout)?.[0] ?? 'unknown');
  return { name, adapter, version, capabilities: [...ADAPTERS[adapter].capabilities] };
}
