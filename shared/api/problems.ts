import { STATUS_CODES } from 'node:http';
import { RateLimited } from '../access/rate-limit.js';
import { MusterError, type ErrorCode } from '../errors.js';
import type { ProblemView } from './schemas/common.js';

const STATUSES: Readonly<Record<ErrorCode, number>> = {
  invalid_input: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  wrong_state: 409,
  idempotency_conflict: 409,
  version_conflict: 409,
  no_model: 409,
  too_large: 413,
  rate_limited: 429,
  bad_settings: 500,
  agent_failed: 500,
  unreadable_data: 500,
  model_failed: 502,
  sandbox_unavailable: 503,
  folder_in_use: 503,
  unavailable: 503,
};

export function statusOf(error: unknown): number {
  return error instanceof MusterError ? STATUSES[error.code] : 500;
}

/** An RFC 9457 problem document. What an unexpected error says is for the log, not for the caller. */
export function problemResponse(error: unknown): Response {
  const known = error instanceof MusterError ? error : undefined;
  const status = statusOf(error);
  const problem: ProblemView = {
    type: 'about:blank',
    title: STATUS_CODES[status] ?? '',
    status,
    code: known?.code ?? 'internal',
    detail: known?.message ?? 'Muster met an unexpected error. Its log has the cause.',
    errors: known?.problems.length ? [...known.problems] : undefined,
  };
  const headers = {
    'content-type': 'application/problem+json',
    ...(status === 401 && { 'www-authenticate': 'Bearer' }),
    ...(error instanceof RateLimited && { 'retry-after': String(error.retryAfterSeconds) }),
  };
  return new Response(JSON.stringify(problem), { status, headers });
}
