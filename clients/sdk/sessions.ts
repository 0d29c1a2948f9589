import type { Session, SessionEnd, SignIn } from '../../shared/api/schemas/session.js';
import { Methods } from './methods.js';
import type { RequestOptions } from './transport.js';

export type { Session, SessionEnd, SignIn };

/** Signing a browser in, so that it never holds a lasting key. */
export class SessionMethods extends Methods {
  /** A link to the console that works once, within ten minutes, with the rights of this client's key. */
  createSignIn(options?: RequestOptions): Promise<SignIn> {
    return this.transport.json('POST', ['sign-ins'], { ...options });
  }

  /** For a client whose `apiKey` is the code of a link. The result's `secret` is the next client's `apiKey`. */
  createSession(options?: RequestOptions): Promise<Session> {
    return this.transport.json('POST', ['sessions'], { idempotent: false, ...options });
  }

  endSession(options?: RequestOptions): Promise<SessionEnd> {
    return this.transport.json('DELETE', ['sessions', 'current'], { idempotent: false, ...options });
  }
}
