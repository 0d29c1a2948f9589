/** The `runner` field of an agent's definition. */
import { z } from 'zod';
import { LIMITS } from '../domain/limits.js';
import { CAPABILITIES, modelNameSchema, nameSchema } from './protocol.js';

/** In place of a program's name: whichever has the capabilities. */
export const ANY_PROGRAM = 'any';

const RUN_DEFAULTS = { max_tokens: 1_000_000, max_usd: 5 } as const;

const settingsSchema = z.strictObject({
  program: nameSchema
    .optional()
    .describe('claude-code, codex, opencode, or a profile of a runner. Default: any.'),
  needs: z.array(z.enum(CAPABILITIES)).max(CAPABILITIES.length).optional(),
  model: modelNameSchema.optional().describe("As the program spells it. Default: the program's own."),
  access: z
    .enum(['read', 'write'])
    .optional()
    .describe('Default: write for the role code, and for an agent with write_file.'),
  max_tokens: z.int().min(1).max(LIMITS.tokens).optional().describe('For one run. Default: 1,000,000.'),
  max_usd: z.number().positive().max(LIMITS.usd).optional().describe('For one run. Default: 5.'),
});

export const runnerChoiceSchema = z.union([nameSchema, settingsSchema], {
  error: 'give claude-code, codex, opencode or any, or settings such as {program: codex, needs: [streaming]}',
});

type Settings = z.infer<typeof settingsSchema>;

export type RunnerChoice = Settings &
  Required<Pick<Settings, 'program' | 'needs' | 'max_tokens' | 'max_usd'>>;

export function settingsOf(field: z.infer<typeof runnerChoiceSchema>): RunnerChoice {
  const given = typeof field === 'string' ? { program: field } : field;
  return { program: ANY_PROGRAM, needs: [], ...RUN_DEFAULTS, ...given };
}

/** What stands for a model in a task's subtasks, spend and manifest. */
export function runnerModel(program: string, model: string | null | undefined): string {
  return `runner:${program}${model ? `/${model}` : ''}`;
}

export const isRunnerModel = (name: string): boolean => name.startsWith('runner:');

interface MaybeOutside {
  readonly role: string;
  readonly tools: readonly string[];
  readonly model?: string | undefined;
  readonly runner?: z.infer<typeof runnerChoiceSchema> | undefined;
}

export function writesOutside({ role, tools, runner }: MaybeOutside): boolean {
  if (runner === undefined) return false;
  const { access = role === 'code' || tools.includes('write_file') ? 'write' : 'read' } = settingsOf(runner);
  return access === 'write';
}

/** Undefined if the agent calls a model itself. It does for the doctor, and as the coordinator, who cannot wait. */
export function choiceFor({ runner, model }: MaybeOutside, kind: string): RunnerChoice | undefined {
  return runner === undefined || kind === 'probe' || kind === 'coordinate'
    ? undefined
    : { model, ...settingsOf(runner) };
}
