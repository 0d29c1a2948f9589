/** A project's link to an outside service. It names secrets, and never holds one. */
import { z } from 'zod';
import type { Problem } from '../errors.js';
import { belongsTo, secretPrefixOf } from './secrets.js';

export const MAX_INTEGRATIONS = 50;
const MAX_CHARACTERS = 16_000;
/** A setting of such a name is taken to hold a credential. */
const CREDENTIAL = /(^|_)(token|secret|password|credentials?|(api|access|private)_?key)$/i;

const secretName = z.string().max(200).describe("A secret's name, such as `INTEGRATION_TOKEN`.");
const word = z.string().regex(/^[\x20-\x7e]{1,500}$/, 'give one line of ASCII');
const slug = z.string().regex(/^[a-z][a-z0-9-]{0,39}$/, 'use lower-case letters, digits and hyphens');
const address = z
  .url({ protocol: /^https?$/, error: 'give an http or https URL' })
  .max(2_000)
  .refine((text) => !/^[^/]*\/\/[^/]*@|[?#]/.test(text), 'give no credentials, query or fragment in the URL');

const authSchema = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('bearer'), token: secretName }),
  z.strictObject({
    type: z.literal('header'),
    name: z.string().regex(/^[\w-]{1,100}$/, "give a header's name"),
    value: secretName,
  }),
  z.strictObject({ type: z.literal('basic'), username: word, password: secretName }),
  z.strictObject({
    type: z.literal('oauth'),
    token_url: address,
    client_id: word,
    client_secret: secretName,
    scope: word.optional(),
  }),
  z
    .strictObject({
      type: z.literal('sigv4'),
      service: slug,
      region: slug,
      access_key_id: secretName.optional(),
      secret_access_key: secretName.optional(),
    })
    .refine(
      (keys) => (keys.access_key_id === undefined) === (keys.secret_access_key === undefined),
      'give both access_key_id and secret_access_key, or neither',
    )
    .describe("With no keys it signs with the deployment's own credentials, which needs its own key."),
]);

const fields = {
  kind: slug.describe('The adapter, such as `github`.'),
  url: address.optional().describe("The service's base URL. Default: the adapter's."),
  auth: authSchema.optional(),
  settings: z.record(z.string().max(100), z.unknown()).default({}).describe('As the adapter defines them.'),
  secrets: z
    .record(z.string().max(100), secretName)
    .default({})
    .describe('By the slots that the adapter has.'),
};

export const integrationRequestSchema = z
  .strictObject(fields)
  .refine(
    (given) => JSON.stringify(given).length <= MAX_CHARACTERS,
    `give at most ${MAX_CHARACTERS} characters`,
  );

export const integrationSchema = z.object({ name: z.string(), ...fields }).meta({ id: 'Integration' });
export const integrationDeletionSchema = z.object({ name: z.string(), deleted: z.literal(true) });

export type Auth = z.infer<typeof authSchema>;
export type Integration = z.output<typeof integrationSchema>;
export type IntegrationRequest = z.input<typeof integrationRequestSchema>;
export type IntegrationDeletion = z.infer<typeof integrationDeletionSchema>;

const SECRET_FIELDS = ['token', 'value', 'password', 'client_secret', 'access_key_id', 'secret_access_key'];

/** Each field that names a secret, and that name. */
export function secretsNamedBy({ auth, secrets }: Integration): [field: string, name: string][] {
  const inAuth = Object.entries<string | undefined>(auth ?? {}).flatMap(
    ([field, name]): [string, string][] =>
      name !== undefined && SECRET_FIELDS.includes(field) ? [[`auth.${field}`, name]] : [],
  );
  return [
    ...inAuth,
    ...Object.entries(secrets).map(([slot, name]): [string, string] => [`secrets.${slot}`, name]),
  ];
}

export function usesDeploymentCredentials({ auth }: Integration): boolean {
  return auth?.type === 'sigv4' && auth.access_key_id === undefined;
}

/** No message quotes what was given, since that may be the secret itself. */
export function secretProblems(project: string, integration: Integration): Problem[] {
  const message = `give the name of one of this project's secrets, such as ${secretPrefixOf(project)}TOKEN, and never its value`;
  return [
    ...secretsNamedBy(integration)
      .filter(([, name]) => !belongsTo(project, name))
      .map(([field]) => ({ field, message })),
    ...Object.keys(integration.settings)
      .filter((setting) => CREDENTIAL.test(setting))
      .map((setting) => ({
        field: `settings.${setting}`,
        message: 'looks like a credential, which would be stored as it is; name a secret in auth or secrets',
      })),
  ];
}
