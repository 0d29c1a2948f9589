/** `/mcp`: Streamable HTTP with no sessions. Nothing outlives a request, so any process can answer any of them. */
import { createMcpHandler } from '@modelcontextprotocol/server';
import type { Principal } from '../access/api-keys.js';
import { suffices } from '../access/roles.js';
import { readJson } from '../api/parse.js';
import { MusterError } from '../errors.js';
import { ownApi, type Serve } from './own-api.js';
import { createEditorServer } from './server.js';
import { commonTools } from './tools/index.js';
import { linkPackage } from './tools/package.js';
import { submitTask } from './tools/start.js';

export interface Endpoint {
  readonly serve: Serve;
  readonly authenticate: (request: Request) => Promise<Principal>;
  readonly countRequest: (key: Principal) => Promise<void>;
  readonly onFault: (error: unknown) => void;
}

/** Leaves time for a cold start and the readings on either side, within API Gateway's 30 s. */
const MAX_WAIT_SECONDS = 20;
export const HOSTED_TOOLS = [submitTask, ...commonTools(MAX_WAIT_SECONDS), linkPackage];
const LOOPBACK = ['127.0.0.1', 'localhost', '[::1]'];

/** Over plain HTTP a page can rebind its own name to this machine, so there only loopback's names count as ours. */
function requireOwnOrigin({ url, headers }: Request): void {
  const [given, own] = [headers.get('origin'), new URL(url)];
  if (given === null) return;
  if (given === own.origin && (own.protocol === 'https:' || LOOPBACK.includes(own.hostname))) return;
  throw new MusterError(
    'forbidden',
    'Pages of other origins may not call /mcp. Use a client that is not a web page.',
  );
}

/** As elsewhere in the API, a body is JSON whatever type it declares, and a client may accept anything. */
function withUsualTypes({ url, method, signal, headers: given }: Request): Request {
  const headers = new Headers(given);
  headers.set('content-type', 'application/json');
  if ((given.get('accept') ?? '*/*') === '*/*') headers.set('accept', 'application/json, text/event-stream');
  return new Request(url, { method, signal, headers });
}

export async function serveMcp(request: Request, endpoint: Endpoint): Promise<Response> {
  const { serve, authenticate, countRequest, onFault } = endpoint;
  requireOwnOrigin(request);
  const key = await authenticate(request);
  if (!suffices(key.role, 'viewer'))
    throw new MusterError(
      'forbidden',
      `This key has the role ${key.role}, and /mcp needs a key with the role viewer.`,
    );
  if (request.method !== 'POST') return new Response(null, { status: 405, headers: { allow: 'POST' } });

  const message = await readJson(request);
  if (Array.isArray(message))
    throw new MusterError('invalid_input', 'Batches are not served. Send one message in each request.');
  // A tool call is counted by the routes behind it.
  if ((message as { method?: unknown } | null)?.method !== 'tools/call') await countRequest(key);

  const api = ownApi(serve, request);
  const handler = createMcpHandler(
    () => createEditorServer({ tools: HOSTED_TOOLS, withApi: (use) => use(api), onFault }),
    // The tools never change, and a subscription would hold a function until it timed out.
    { maxSubscriptions: 0 },
  );
  const response = await handler.fetch(withUsualTypes(request), { parsedBody: message });
  response.headers.set('cache-control', 'no-store');
  return response;
}
