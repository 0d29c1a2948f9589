/** The ways in which a request proves who sends it. */
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { sha256 } from '../../hash.js';
import type { Clock } from '../../ports/clock.js';
import { AdapterError } from '../errors.js';
import type { Auth } from '../integration.js';
import type { Authenticator } from './fetch.js';

/** A token is renewed this long before it expires, or halfway through a shorter life. */
const RENEWAL_MARGIN_MS = 60_000;

export interface AuthContext {
  readonly secret: (name: string) => string;
  /** Is told each credential that is made from a secret, so that it is blanked too. */
  readonly conceal: (value: string) => void;
  /** It adds no credentials. */
  readonly fetch: typeof fetch;
  readonly clock: Clock;
}

type OAuth = Extract<Auth, { type: 'oauth' }>;
type Signing = Omit<Authenticator, 'origin'>;

const tokenSchema = z.object({
  access_token: z.string().regex(/^[\x21-\x7e]+$/),
  expires_in: z.coerce.number().positive().default(3_600),
});

const tokens = new LRUCache<string, { value: string; renewAtMs: number }>({ max: 1_000 });

function basic(username: string, password: string, { conceal }: AuthContext): string {
  const encoded = Buffer.from(`${username}:${password}`).toString('base64');
  conceal(encoded);
  return `Basic ${encoded}`;
}

async function requestToken(auth: OAuth, context: AuthContext): Promise<z.infer<typeof tokenSchema>> {
  const [id, secret] = [
    encodeURIComponent(auth.client_id),
    encodeURIComponent(context.secret(auth.client_secret)),
  ];
  const response = await context.fetch(auth.token_url, {
    method: 'POST',
    headers: { accept: 'application/json', authorization: basic(id, secret, context) },
    body: new URLSearchParams({ grant_type: 'client_credentials', ...(auth.scope && { scope: auth.scope }) }),
  });
  const token = tokenSchema.safeParse(await response.json().catch(() => undefined)).data;
  if (response.ok && token) return token;
  throw new AdapterError(`${new URL(auth.token_url).host} gave no access token (HTTP ${response.status}).`, {
    remedy: `Check token_url, client_id, scope and the secret ${auth.client_secret}.`,
    retryable: response.status >= 500,
  });
}

function oauth(auth: OAuth, context: AuthContext): Signing {
  const key = sha256(JSON.stringify([auth, context.secret(auth.client_secret)]));
  let renewing: Promise<string> | undefined;

  async function renew(): Promise<string> {
    const askedMs = context.clock.now();
    const { access_token: value, expires_in } = await requestToken(auth, context);
    const lifeMs = expires_in * 1_000;
    tokens.set(key, { value, renewAtMs: askedMs + Math.max(lifeMs - RENEWAL_MARGIN_MS, lifeMs / 2) });
    return value;
  }

  return {
    async sign({ headers }) {
      const held = tokens.get(key);
      const token =
        held && context.clock.now() < held.renewAtMs
          ? held.value
          : await (renewing ??= renew().finally(() => (renewing = undefined)));
      context.conceal(token);
      headers.set('authorization', `Bearer ${token}`);
    },
    forget: () => void tokens.delete(key),
  };
}

export async function signingFor(auth: Auth, context: AuthContext): Promise<Signing> {
  const setting = (name: string, value: string): Signing => ({
    sign: ({ headers }) => headers.set(name, value),
  });
  switch (auth.type) {
    case 'bearer':
      return setting('authorization', `Bearer ${context.secret(auth.token)}`);
    case 'header':
      return setting(auth.name, context.secret(auth.value));
    case 'basic':
      return setting('authorization', basic(auth.username, context.secret(auth.password), context));
    case 'oauth':
      return oauth(auth, context);
    case 'sigv4':
      return { sign: (await import('./sigv4.js')).signerFor(auth, context) };
  }
}
