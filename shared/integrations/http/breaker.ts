/** Spares a service that is down, and those who would wait for it. Each process keeps its own count. */
import {
  BrokenCircuitError,
  circuitBreaker,
  ConsecutiveBreaker,
  handleType,
  type CircuitBreakerPolicy,
} from 'cockatiel';
import { LRUCache } from 'lru-cache';
import { AdapterError } from '../errors.js';
import { Unanswered } from './send.js';

const FAILURES_TO_OPEN = 5;
const OPEN_MS = 10_000;

const breakers = new LRUCache<string, CircuitBreakerPolicy>({ max: 1_000 });

/** A 529 says that the service is busy. Like a 429 it is waited out, which an open breaker would prevent. */
const isFailure = ({ status }: Response): boolean => status >= 500 && status !== 529;

function breakerOf(key: string): CircuitBreakerPolicy {
  const breaker =
    breakers.get(key) ??
    circuitBreaker(
      handleType(Unanswered).orWhenResult((response) => isFailure(response as Response)),
      { halfOpenAfter: OPEN_MS, breaker: new ConsecutiveBreaker(FAILURES_TO_OPEN) },
    );
  breakers.set(key, breaker);
  return breaker;
}

export async function throughBreaker(
  owner: string,
  url: URL,
  send: () => Promise<Response>,
): Promise<Response> {
  const breaker = breakerOf(`${owner} ${url.origin}`);
  try {
    return await breaker.execute(send);
  } catch (error) {
    if (!(error instanceof BrokenCircuitError)) throw error;
    const last = breaker.lastFailure ?? { error };
    const cause =
      'error' in last
        ? last.error.message
        : `${url.host} answered with HTTP ${(last.value as Response).status}.`;
    throw new AdapterError(
      `${cause} After ${FAILURES_TO_OPEN} failures in a row, it is left alone for ${OPEN_MS / 1_000} s.`,
      { retryable: true },
    );
  }
}
