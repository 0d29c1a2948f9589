import type { ProblemView } from '../../shared/api/schemas/common.js';
import type { ErrorCode } from '../../shared/errors.js';

/** The `code` of the API's problem document, or one of three faults that only a client can see. */
export type ClientErrorCode = ErrorCode | 'internal' | 'unreachable' | 'bad_response' | 'hash_mismatch';

export type FieldProblem = NonNullable<ProblemView['errors']>[number];

interface Details {
  readonly status?: number;
  readonly errors?: readonly FieldProblem[];
  readonly retryAfterMs?: number;
  readonly cause?: unknown;
}

/** Every failure of a call but an abort, which rejects with the signal's reason. */
export class MusterClientError extends Error {
  override readonly name: string = 'MusterClientError';
  readonly code: ClientErrorCode;
  /** The HTTP status, if a reply came. */
  readonly status: number | undefined;
  /** For bad input, each field that is wrong. */
  readonly errors: readonly FieldProblem[];
  readonly retryAfterMs: number | undefined;

  constructor(code: ClientErrorCode, message: string, { status, errors, retryAfterMs, cause }: Details = {}) {
    super(message, { cause });
    this.code = code;
    this.status = status;
    this.errors = errors ?? [];
    this.retryAfterMs = retryAfterMs;
  }
}

/** 400 or 413. `errors` names each field that is wrong. */
export class InvalidInputError extends MusterClientError {
  override readonly name: string = 'InvalidInputError';
}

/** 401: the key is unknown, revoked or expired. */
export class AuthenticationError extends MusterClientError {
  override readonly name: string = 'AuthenticationError';
}

/** 403: the key's role is too low. */
export class PermissionError extends MusterClientError {
  override readonly name: string = 'PermissionError';
}

/** 404. */
export class NotFoundError extends MusterClientError {
  override readonly name: string = 'NotFoundError';
}

/** 409: the state, version or idempotency key does not allow it. */
export class ConflictError extends MusterClientError {
  override readonly name: string = 'ConflictError';
}

/** 429. `retryAfterMs` says how long to wait. */
export class RateLimitError extends MusterClientError {
  override readonly name: string = 'RateLimitError';
}

/** 500 and above. */
export class ServerError extends MusterClientError {
  override readonly name: string = 'ServerError';
}

/** No reply came. The request may or may not have arrived. */
export class ConnectionError extends MusterClientError {
  override readonly name: string = 'ConnectionError';
}

/** No reply came within `timeoutMs`. */
export class ConnectionTimeoutError extends ConnectionError {
  override readonly name: string = 'ConnectionTimeoutError';
}

/** A download is not the package that was released. */
export class IntegrityError extends MusterClientError {
  override readonly name: string = 'IntegrityError';
}

const KINDS: Readonly<Record<number, typeof MusterClientError>> = {
  400: InvalidInputError,
  401: AuthenticationError,
  403: PermissionError,
  404: NotFoundError,
  409: ConflictError,
  413: InvalidInputError,
  429: RateLimitError,
};

/** Whether the same request may succeed later. */
export function isTransient(error: unknown): error is MusterClientError {
  if (!(error instanceof MusterClientError)) return false;
  return error.code === 'unreachable' || error.status === 429 || (error.status ?? 0) >= 500;
}

export async function errorOfResponse(response: Response, origin: string): Promise<MusterClientError> {
  const { status, headers } = response;
  const retryAfterMs = waitAskedBy(headers.get('retry-after') ?? '');
  const Unknown = status >= 500 ? ServerError : MusterClientError;
  const problem = (await response.json().catch(() => null)) as Partial<ProblemView> | null;
  if (typeof problem?.code !== 'string' || typeof problem.detail !== 'string') {
    // A gateway in front of Muster throttles in words of its own.
    if (status === 429) {
      const message = `${origin} is getting too many requests. Try again shortly.`;
      return new RateLimitError('rate_limited', message, { status, retryAfterMs });
    }
    const message = `${origin} answered ${status}, and not as Muster does. Check the URL.`;
    // Another program's 404 says nothing of whether the task exists.
    return new Unknown('bad_response', message, { status, retryAfterMs });
  }
  const { code, detail, errors } = problem;
  return new (KINDS[status] ?? Unknown)(code as ClientErrorCode, detail, { status, errors, retryAfterMs });
}

/** `Retry-After` is a number of seconds, or a date. */
function waitAskedBy(header: string): number | undefined {
  const waitMs = Number(header) * 1_000 || Date.parse(header) - Date.now();
  return waitMs > 0 ? waitMs : undefined;
}

export function timedOut(origin: string): ConnectionTimeoutError {
  return new ConnectionTimeoutError('unreachable', `Cannot reach ${origin} (no reply in time). Try again.`);
}

export function unreachable(origin: string, cause: unknown): ConnectionError {
  // Node's fetch says only "fetch failed", and keeps the reason underneath.
  const root = (cause instanceof Error && cause.cause ? cause.cause : cause) as Partial<Error> & {
    code?: unknown;
  };
  const reason = typeof root.code === 'string' ? root.code : (root.message ?? 'no reply');
  const message = `Cannot reach ${origin} (${reason}). Check the URL, and that the server is running.`;
  return new ConnectionError('unreachable', message, { cause });
}
