/** A loopback Notion that enforces the API's limits, and fails when it is told to. */
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import type { ModelServerRequest } from '../../support/model-server.js';
import { need, Refusal } from './rules.js';
import { BOT, Workspace } from './workspace.js';

export const TOKEN = 'the-notion-token';

/** With no status, the connection is dropped. A write that is `late` takes effect after the next write. */
export interface Fault {
  readonly status?: number;
  readonly applied?: boolean | 'late';
}

type Incoming = Pick<ModelServerRequest, 'method' | 'path' | 'headers' | 'body'>;
type Reply = { status: number; json: object; headers: Record<string, string> };

export interface Seen {
  readonly route: string;
  readonly body: any;
  readonly at: number;
  status?: number;
}

export const isWrite = ({ route }: Seen): boolean =>
  route === 'POST pages' || route === 'PATCH blocks/ID/children';

export function createNotion() {
  const workspace = new Workspace();
  const routes: Record<string, (id: string, given: any, rest: string) => object> = {
    'GET users/me': () => BOT,
    'POST search': (_, body) => workspace.search(body),
    'POST pages': (_, body) => workspace.createPage(body),
    'GET pages/ID': (id) => workspace.page(id),
    'PATCH pages/ID': (id, body) => workspace.changePage(id, body),
    'GET pages/ID/markdown': (id) => ({ markdown: workspace.outline(id).join('\n'), truncated: false }),
    'GET pages/ID/properties': (id, query, name) => workspace.relation(id, name, query),
    'GET blocks/ID/children': (id, query) => workspace.children(id, query),
    'PATCH blocks/ID/children': (id, body) => workspace.append(id, body.children),
    'PATCH blocks/ID': (id, body) => workspace.changeBlock(id, body),
    'DELETE blocks/ID': (id) => workspace.changeBlock(id, undefined),
    'GET databases/ID': (id) => workspace.database(id),
    'GET data_sources/ID': (id) => workspace.source(id),
    'POST data_sources/ID/query': (id, body) => workspace.query(id, body),
  };
  const late: (() => object)[] = [];
  let window = { endsAt: 0, used: 0 };

  const notion = {
    workspace,
    seen: [] as Seen[],
    token: TOKEN,
    /** How many requests a second it answers. */
    rate: Infinity,
    fault: ((): undefined => undefined) as (request: Seen) => Fault | undefined | Promise<Fault | undefined>,

    /** With no reply, the connection is to be dropped. */
    async serve(request: Incoming): Promise<Reply | undefined> {
      const { pathname, searchParams } = new URL(request.path, 'http://notion');
      const [kind, id = '', part, rest = ''] = pathname.split('/v1/')[1]!.split('/');
      const route = `${request.method} ${[kind, id.length === 36 ? 'ID' : id, part].filter(Boolean).join('/')}`;
      const body = request.body ?? Object.fromEntries(searchParams);
      const seen: Seen = { route, body, at: Date.now() };
      notion.seen.push(seen);
      const reply = (status: number, json: object, headers = {}): Reply => ({
        status: (seen.status = status),
        json,
        headers,
      });
      try {
        if (request.headers.authorization !== `Bearer ${notion.token}`)
          throw new Refusal(401, 'unauthorized', 'API token is invalid.');
        if (seen.at >= window.endsAt) window = { endsAt: seen.at + 1_000, used: 0 };
        if (++window.used > notion.rate)
          return reply(429, { code: 'rate_limited', message: 'Slow down.' }, { 'retry-after': '1' });
        need(request.headers['notion-version'], 'Notion-Version is missing');
        need(Buffer.byteLength(JSON.stringify(body)) <= 500_000, 'the payload is too large');
        need(routes[route], `there is no route ${route}`);
        const act = (): object => routes[route]!(id, body, rest);
        const fault = await notion.fault(seen);
        if (!fault) {
          const answer = act();
          if (isWrite(seen)) for (const write of late.splice(0)) write();
          return reply(200, answer);
        }
        if (fault.applied === 'late') late.push(act);
        else if (fault.applied) act();
        if (!fault.status) return undefined;
        return reply(
          fault.status,
          { code: fault.status === 409 ? 'conflict_error' : 'service_unavailable', message: 'Try again.' },
          fault.status === 529 ? { 'retry-after': '0' } : {},
        );
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        return reply(error.status, { object: 'error', code: error.code, message: error.message });
      }
    },
  };
  return notion;
}

/** It ends with the test. */
export async function startNotion() {
  const notion = createNotion();
  const server = createServer(async (request, response) => {
    const { method = '', url: path = '', headers } = request;
    const body = await text(request);
    const reply = await notion.serve({ method, path, headers, body: body ? JSON.parse(body) : undefined });
    if (reply) response.writeHead(reply.status, reply.headers).end(JSON.stringify(reply.json));
    else response.destroy();
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return Object.assign(notion, { host, url: `http://${host}`, parent: notion.workspace.addPage() });
}

export type Notion = Awaited<ReturnType<typeof startNotion>>;
