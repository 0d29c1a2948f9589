import { z } from 'zod';
import { parseInput } from './parse.js';
import type { Caller } from './route.js';

export const repeatableHeaders = z.object({
  'idempotency-key': z
    .string()
    .min(1)
    .max(255)
    .optional()
    .describe('A repeat with the same key changes nothing.'),
});

/** What tells a repeat of this request from another one, if the client sent it. */
export function requestKeyOf({ request }: Caller): string | undefined {
  return parseInput(repeatableHeaders, Object.fromEntries(request.headers))['idempotency-key'];
}
