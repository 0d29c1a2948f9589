import type { z } from 'zod';
import { issueKey, listKeys, revokeKey } from '../../access/api-keys.js';
import { listAudit } from '../../access/audit.js';
import { invalidInput } from '../../errors.js';
import { pageQueryOf, pageView } from '../paging.js';
import { route, type Caller, type Route } from '../route.js';
import {
  auditEntrySchema,
  issuedKeySchema,
  keyRequestSchema,
  keySchema,
  type IssuedKeyView,
} from '../schemas/access.js';
import { pageQuerySchema, pageSchema } from '../schemas/common.js';

/** The last moment that an ISO time with a year of four digits can name. */
const LATEST_MS = Date.UTC(9999, 11, 31);

/** Null is no limit. */
function tighter<Limit extends number | string>(a: Limit | null, b: Limit | null): Limit | null {
  return a === null || (b !== null && b < a) ? b : a;
}

/** A key neither outlives nor outruns the one that made it. */
export async function createKey(
  project: string,
  request: z.output<typeof keyRequestSchema>,
  { ports, key: maker }: Caller,
): Promise<IssuedKeyView> {
  const expiresMs = request.expires_at === null ? undefined : Date.parse(request.expires_at);
  if (expiresMs !== undefined && !(expiresMs > ports.clock.now()))
    throw invalidInput([
      { field: 'expires_at', message: 'has already passed; give a time to come, or null' },
    ]);
  const asked = expiresMs === undefined ? null : new Date(Math.min(expiresMs, LATEST_MS)).toISOString();
  return issueKey(ports, project, {
    ...request,
    expires_at: tighter(asked, maker.expires_at),
    requests_per_minute: tighter(request.requests_per_minute, maker.requests_per_minute),
  });
}

export const keyRoutes: readonly Route[] = [
  route({
    method: 'post',
    path: '/keys',
    name: 'createKey',
    summary: 'Make a key for this project',
    role: 'admin',
    body: keyRequestSchema,
    status: 201,
    response: issuedKeySchema,
    handle: ({ body }, caller) => createKey(caller.project, body, caller),
  }),
  route({
    method: 'get',
    path: '/keys',
    name: 'listKeys',
    summary: "List the project's keys, newest first, without their secrets",
    role: 'admin',
    query: pageQuerySchema,
    response: pageSchema(keySchema),
    handle: async ({ query }, { ports, project }) =>
      pageView(await listKeys(ports.records, project, pageQueryOf(query))),
  }),
  route({
    method: 'delete',
    path: '/keys/{key_id}',
    name: 'revokeKey',
    summary: 'Revoke a key, from its next request on',
    role: 'admin',
    response: keySchema,
    handle: ({ params }, { ports, project }) => revokeKey(ports, project, params.key_id),
  }),
  route({
    method: 'get',
    path: '/audit',
    name: 'listAudit',
    summary: 'List who changed what in the project, or tried to, newest first',
    role: 'admin',
    query: pageQuerySchema,
    response: pageSchema(auditEntrySchema),
    handle: async ({ query }, { ports, project }) =>
      pageView(await listAudit(ports.records, project, pageQueryOf(query))),
  }),
];
