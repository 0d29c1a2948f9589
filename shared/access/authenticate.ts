import { timingSafeEqual } from 'node:crypto';
import { MusterError } from '../errors.js';
import { sha256 } from '../hash.js';
import type { Ports } from '../ports/index.js';
import { holderOfKey, OWNER, type Principal } from './api-keys.js';
import type { Sessions } from './sessions.js';

export function bearerOf({ headers }: Request): string {
  const secret = /^Bearer +(\S+)$/i.exec(headers.get('authorization') ?? '')?.[1];
  if (secret) return secret;
  throw new MusterError('unauthorized', 'The request has no key. Send "Authorization: Bearer KEY".');
}

const isSigningIn = ({ method, url }: Request): boolean =>
  method === 'POST' && new URL(url).pathname === '/sessions';

/** Nothing is cached, so a revocation holds from the next request, in every process. */
export function createAuthenticator(
  ports: Pick<Ports, 'records' | 'clock'>,
  adminKey: string,
  sessions: Sessions,
): (request: Request) => Promise<Principal> {
  const adminHash = Buffer.from(sha256(adminKey));

  return async (request) => {
    const secret = bearerOf(request);
    if (timingSafeEqual(Buffer.from(sha256(secret)), adminHash)) return OWNER;
    const holder = (await sessions.holderOf(secret)) ?? (await holderOfKey(ports, secret));
    if (holder.via === 'code' && !isSigningIn(request))
      throw new MusterError('unauthorized', 'A sign-in code is good only for POST /sessions.');
    return holder;
  };
}
