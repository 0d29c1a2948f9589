import middy from '@middy/core';
import type { Context } from 'aws-lambda';
import { telemetry } from './telemetry.js';

export type Handler<Event, Result> = (event: Event, context: Context) => Promise<Result>;

/** Wraps a function's work in the middleware that all share. */
export function createHandler<Event, Result>(work: Handler<Event, Result>): Handler<Event, Result> {
  // By default middy gives up just before the deadline and leaves the work running. Lambda would freeze it,
  // and thaw it during some later invocation. Lambda's own timeout ends the process instead.
  return middy<Event, Result>({ timeoutEarlyInMillis: 0 }).use(telemetry<Event, Result>()).handler(work);
}
