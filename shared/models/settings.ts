import { z } from 'zod';
import { ROLES, type Role } from '../domain/roles.js';

/** Dollars per million tokens. */
export interface Price {
  readonly input: number;
  readonly output: number;
  readonly cacheRead: number;
  readonly cacheWrite: number;
}

const name = z.string().trim().min(1).optional();

// A key that cannot be a header would otherwise be quoted in the error that refuses it.
export const keySchema = z
  .string()
  .trim()
  .regex(/^[\x20-\x7e]+$/, 'Expected a key on one line of ASCII. Paste it again.')
  .optional();

export const baseUrlSchema = z
  .url({ protocol: /^https?$/, error: 'Expected a URL such as http://127.0.0.1:8080/v1.' })
  .refine(
    (url) => !/^[^/]*\/\/[^/]*@|[?#]/.test(url),
    "Expected a URL with no password or query. Put the key in the provider's key setting.",
  )
  .optional();

const seconds = (fallback: number) => z.coerce.number().positive().max(86_400).default(fallback);

const NOT_DRAFTS = { error: 'Expected a whole number from 0 to 20.' };
const drafts = z.coerce.number(NOT_DRAFTS).int(NOT_DRAFTS).min(0, NOT_DRAFTS).max(20, NOT_DRAFTS).optional();

const PRICE = /^(?<model>.+)=(?<rates>(?:\d*\.)?\d+(\/(?:\d*\.)?\d+){1,3})$/;

const prices = z
  .string()
  .transform((text, context): ReadonlyMap<string, Price> => {
    const table = new Map<string, Price>();
    for (const entry of text.split(',').map((part) => part.trim())) {
      const { model, rates = '' } = PRICE.exec(entry)?.groups ?? {};
      const [input = 0, output = 0, cacheRead = input, cacheWrite = input] = rates.split('/').map(Number);
      if (model) table.set(model, { input, output, cacheRead, cacheWrite });
      else
        context.addIssue(
          `Got "${entry}". Expected MODEL=INPUT/OUTPUT in dollars per million tokens, and optionally /CACHE_READ/CACHE_WRITE.`,
        );
    }
    return table;
  })
  .optional();

type RoleSetting = `MODEL_${Uppercase<Role>}`;

export function roleSetting(role: Role): RoleSetting {
  return `MODEL_${role.toUpperCase() as Uppercase<Role>}`;
}

const roleModels = Object.fromEntries(ROLES.map((role) => [roleSetting(role), name]));

const secrets = z.object({
  OPENAI_API_KEY: keySchema,
  GEMINI_API_KEY: keySchema,
  ANTHROPIC_API_KEY: keySchema,
  AWS_BEARER_TOKEN_BEDROCK: keySchema,
  AZURE_OPENAI_API_KEY: keySchema,
  OPENROUTER_API_KEY: keySchema,
  // Not a model's, but stored and read with theirs.
  BRAVE_API_KEY: keySchema,
});

const plain = z.object({
  MODEL_DEFAULT: name,
  ...(roleModels as Record<RoleSetting, typeof name>),
  MODEL_FALLBACKS: name,
  GEMINI_MODEL: name,
  OPENAI_BASE_URL: baseUrlSchema,
  GEMINI_BASE_URL: baseUrlSchema,
  ANTHROPIC_BASE_URL: baseUrlSchema,
  BEDROCK_BASE_URL: baseUrlSchema,
  AZURE_OPENAI_ENDPOINT: baseUrlSchema,
  OPENROUTER_BASE_URL: baseUrlSchema,
  OLLAMA_HOST: name,
  LLAMACPP_BASE_URL: baseUrlSchema,
  MODEL_PRICES: prices,
  MODEL_DRAFTS: drafts,
  MODEL_FIRST_TOKEN_TIMEOUT_SECONDS: seconds(600),
  MODEL_IDLE_TIMEOUT_SECONDS: seconds(180),
});

/** Parses an environment from which empty values were removed. Unrelated variables are ignored. */
export const modelSettingsSchema = z.object({
  ...secrets.shape,
  ...plain.shape,
  // In neither list below: Lambda sets it, and refuses a function that does.
  AWS_REGION: name,
});

export type ModelSettings = Readonly<z.infer<typeof modelSettingsSchema>>;
export type ModelSecretName = keyof typeof secrets.shape;
export type ModelSettingName = keyof typeof plain.shape;

/** The variables that hold keys. Only a process that calls models needs them. */
export const MODEL_SECRET_NAMES: readonly ModelSecretName[] = secrets.keyof().options;

/** The other variables. Every process that resolves or prices a model needs the same values. */
export const MODEL_SETTING_NAMES: readonly ModelSettingName[] = plain.keyof().options;
