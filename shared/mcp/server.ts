/** How an MCP server is reached, and who may use it. It names secrets, and never holds one. */
import { isAbsolute } from 'node:path';
import { z } from 'zod';
import { hasStrayReference, secretsNamedIn } from './secrets.js';

const MAX_CHARACTERS = 16_000;
/** A header, variable or parameter of such a name is taken to hold a credential. */
const CREDENTIAL = /(authorization|auth|token|key|secret|password|credentials?|cookie)$/i;
const REFERENCE_ADVICE = 'name a secret, as in "Bearer ${MCP_GITHUB_TOKEN}"';

const word = z
  .string()
  .max(4_096)
  .regex(/^[^\0]*$/, 'remove the NUL character');
const folder = word.refine(isAbsolute, 'give an absolute path');
const toolNames = z.array(z.string().min(1).max(128)).max(200);

function valuesBy(name: z.ZodString): z.ZodRecord<z.ZodString, z.ZodString> {
  const value = z.string().regex(/^[^\0\r\n]*$/, 'give one line');
  return z.record(name, value).superRefine((values, context) => {
    for (const [key, text] of Object.entries(values)) {
      const refuse = (message: string): void => context.addIssue({ code: 'custom', path: [key], message });
      if (hasStrayReference(text))
        refuse(`only a secret whose name begins with MCP_ can be sent; ${REFERENCE_ADVICE}`);
      else if (CREDENTIAL.test(key) && secretsNamedIn(text).length === 0)
        refuse(`looks like a credential, which would be stored as it is; ${REFERENCE_ADVICE}`);
    }
  });
}

function holdsNoCredential(address: string): boolean {
  if (!URL.canParse(address)) return true;
  const { username, password, searchParams } = new URL(address);
  return (
    !username &&
    !password &&
    !address.includes('${') &&
    ![...searchParams.keys()].some((key) => CREDENTIAL.test(key))
  );
}

const fields = {
  url: z
    .url({ protocol: /^https?$/, error: 'give an http or https URL' })
    .refine(holdsNoCredential, 'put credentials in headers, and not in the URL')
    .optional()
    .describe('For streamable HTTP.'),
  headers: valuesBy(z.string().regex(/^[\w-]{1,100}$/))
    .optional()
    .describe('`${MCP_NAME}` in a value stands for that secret.'),
  command: z
    .array(
      word.refine((text) => !text.includes('${'), 'pass secrets in env; any user can read a command line'),
    )
    .min(1)
    .optional()
    .describe('For stdio: the program and its arguments. It runs on the local host, outside the sandbox.'),
  env: valuesBy(z.string().regex(/^[A-Za-z_]\w{0,99}$/))
    .optional()
    .describe('`${MCP_NAME}` in a value stands for that secret.'),
  cwd: folder.optional().describe("Default: the user's home."),
  projects: z
    .array(z.string().regex(/^([a-z0-9-]{1,40}|\*)$/, "give a project's name, or *"))
    .min(1)
    .default(['default'])
    .describe('The projects whose agents may use it, or `*` for all.'),
  tools: toolNames
    .optional()
    .describe('The only tools that agents get. A name may end in `*`. Default: all.'),
  repeatable: toolNames
    .optional()
    .describe(
      'The tools that may be called again after a crash. Default: those that it calls read-only or idempotent.',
    ),
  paths: z
    .strictObject({
      root: folder,
      arguments: z.array(z.string()).default(['path', 'paths', 'source', 'destination']),
    })
    .optional()
    .describe("Holds these arguments to an agent's path permissions, as paths under this root."),
  timeout_seconds: z.number().positive().max(300).default(60).describe('For starting, and for each call.'),
};

export const serverSettingsSchema = z.strictObject(fields).superRefine((server, context) => {
  const refuse = (field: string, message: string): void =>
    context.addIssue({ code: 'custom', path: [field], message });
  if (!server.url === !server.command) refuse('url', 'give either a url or a command');
  if (server.headers && !server.url) refuse('headers', 'these go with a url; for a command, give env');
  for (const field of ['env', 'cwd'] as const)
    if (server[field] && !server.command) refuse(field, 'this goes with a command');
  if (JSON.stringify(server).length > MAX_CHARACTERS)
    refuse('', `give at most ${MAX_CHARACTERS} characters in all`);
});

export const serverViewSchema = z.object({
  name: z.string(),
  transport: z.enum(['http', 'stdio']),
  settings: z.object(fields).nullable().describe("Null for any key but the deployment's own."),
});

export const serverDeletionSchema = z.object({ name: z.string(), deleted: z.literal(true) });

export type ServerSettings = z.output<typeof serverSettingsSchema>;
export type ServerRequest = z.input<typeof serverSettingsSchema>;
export type ServerView = z.infer<typeof serverViewSchema>;
export type ServerDeletion = z.infer<typeof serverDeletionSchema>;

export function isOpenTo({ projects }: ServerSettings, project: string): boolean {
  return projects.includes(project) || projects.includes('*');
}

export const NO_COMMANDS =
  'An MCP server can be a command only on a local host that was started with MUSTER_MCP_STDIO=1. ' +
  'In AWS, give the url of a streamable HTTP server.';
