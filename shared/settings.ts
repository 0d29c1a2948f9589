import { z } from 'zod';
import { installSettingsSchema, type InstallSettings } from './environments/settings.js';
import { describeProblems, MusterError, problemsOf } from './errors.js';
import { integrationSecretsIn, type Secrets } from './integrations/secrets.js';
import type { McpHost } from './mcp/link.js';
import { mcpSecretsIn } from './mcp/secrets.js';
import { MODEL_SECRET_NAMES, modelSettingsSchema, type ModelSettings } from './models/settings.js';
import { sandboxSettingsSchema, type SandboxSettings } from './sandbox/settings.js';
import { webSettingsSchema, type WebSettings } from './web/settings.js';

export type Environment = Readonly<Record<string, string | undefined>>;

export interface Settings {
  readonly apiKey: string | undefined;
  readonly url: string | undefined;
  /** The saved profile that a command takes in place of the current one. */
  readonly profile: string | undefined;
  readonly dataDir: string | undefined;
  readonly localMode: boolean;
  readonly allowHosts: readonly string[];
  /** Where people reach the deployment, for links. It has no trailing slash. */
  readonly publicUrl: string | undefined;
  /** The ARN of the SNS topic that carries notifications by email. */
  readonly mailTopic: string | undefined;
  /** The cap on running executions. Default: none locally, and in AWS what the account can carry. */
  readonly maxRunning: number | undefined;
  /** Requests a minute, for each project. Default: no limit. */
  readonly rateLimit: number | undefined;
  readonly models: ModelSettings;
  readonly sandbox: SandboxSettings;
  readonly installs: InstallSettings;
  readonly web: WebSettings;
  readonly mcp: Omit<McpHost, 'launch'>;
  /** Whether an MCP server may be a command, which the local host then runs outside the sandbox. */
  readonly runsMcpCommands: boolean;
  /** `modules` are the paths of the user's own adapters. */
  readonly integrations: { readonly secrets: Secrets; readonly modules: readonly string[] };
}

const NOT_A_COUNT = { error: 'give a whole number from 1 to 1000000' };
const count = z.coerce.number(NOT_A_COUNT).int(NOT_A_COUNT).min(1, NOT_A_COUNT).max(1_000_000, NOT_A_COUNT);

export const settingsSchema = z.object({
  MUSTER_API_KEY: z
    .string()
    .regex(/^[\x21-\x7e]+$/, 'use only ASCII letters, digits and punctuation')
    .optional(),
  MUSTER_URL: z.url({ protocol: /^https?$/, error: 'give a URL such as http://127.0.0.1:7411' }).optional(),
  MUSTER_PROFILE: z.string().optional(),
  MUSTER_DATA: z.string().optional(),
  MUSTER_ALLOW_HOSTS: z.string().default(''),
  MUSTER_ADAPTERS: z.string().default(''),
  MUSTER_PUBLIC_URL: z
    .string()
    .regex(/^https?:\/\/[\w.:[\]-]+(\/[\w./~%-]*)?$/, 'give a URL such as https://muster.example.com')
    .optional(),
  MUSTER_MAIL_TOPIC: z
    .string()
    .regex(/^arn:[\w-]+:sns:[\w-]+:\d{12}:[\w-]+$/, "give an SNS topic's ARN")
    .optional(),
  MUSTER_MAX_RUNNING: count.optional(),
  MUSTER_RATE_LIMIT: count.optional(),
  MUSTER_MCP_STDIO: z.stringbool({ error: 'give 1 or 0' }).default(false),
  LOCAL_MODE: z.stringbool({ error: 'give 1 or 0' }).default(false),
});

/** Throws `bad_settings`, naming every variable that is wrong. An empty variable counts as unset. */
export function parseSettings(environment: Environment): Settings {
  const given = Object.fromEntries(
    Object.entries(environment).flatMap(([name, value]) => (value?.trim() ? [[name, value.trim()]] : [])),
  );
  const own = settingsSchema.safeParse(given);
  const models = modelSettingsSchema.safeParse(given);
  const sandbox = sandboxSettingsSchema.safeParse(given);
  const installs = installSettingsSchema.safeParse(given);
  const web = webSettingsSchema.safeParse(given);
  if (!own.success || !models.success || !web.success || !sandbox.success || !installs.success) {
    const problems = [own, models, web, sandbox, installs].flatMap(({ error }) =>
      error ? problemsOf(error) : [],
    );
    throw new MusterError('bad_settings', `Check the environment and .env. ${describeProblems(problems)}`);
  }
  return {
    apiKey: own.data.MUSTER_API_KEY,
    url: own.data.MUSTER_URL,
    profile: own.data.MUSTER_PROFILE,
    dataDir: own.data.MUSTER_DATA,
    localMode: own.data.LOCAL_MODE,
    allowHosts: own.data.MUSTER_ALLOW_HOSTS.split(',').flatMap((host) => host.trim().toLowerCase() || []),
    publicUrl: own.data.MUSTER_PUBLIC_URL?.replace(/\/+$/, ''),
    mailTopic: own.data.MUSTER_MAIL_TOPIC,
    maxRunning: own.data.MUSTER_MAX_RUNNING,
    rateLimit: own.data.MUSTER_RATE_LIMIT,
    models: models.data,
    sandbox: sandbox.data,
    installs: installs.data,
    web: web.data,
    mcp: {
      secrets: mcpSecretsIn(given),
      otherKeys: [...MODEL_SECRET_NAMES, 'MUSTER_API_KEY'].flatMap((name) => given[name] ?? []),
    },
    runsMcpCommands: own.data.MUSTER_MCP_STDIO,
    integrations: {
      secrets: integrationSecretsIn(given),
      modules: own.data.MUSTER_ADAPTERS.split(',').flatMap((path) => path.trim() || []),
    },
  };
}
