import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { createRequire } from 'node:module';
import { WebStandardStreamableHTTPServerTransport as HttpTransport } from '@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js';
import { onTestFinished } from 'vitest';
import {
  startModelServer,
  type ModelServerRequest,
  type RawReply,
  type ScriptedReply,
} from '../support/model-server.js';

const { resolve } = createRequire(import.meta.url);
const referenceFile = (server: string, file = 'index.js') =>
  resolve(`@modelcontextprotocol/server-${server}/dist/${file}`);

/** The command of one of the protocol's reference servers. */
export const referenceCommand = (server: 'everything' | 'filesystem', ...args: string[]) => [
  process.execPath,
  referenceFile(server),
  ...args,
];

/** Of the reference server's tools, this one alone is harmless and does not call itself read-only or idempotent. */
export const TOGGLE = 'toggle-subscriber-updates';

/** Answers requests as `server-everything` does over streamable HTTP. Its own listener would not keep to loopback. */
export function everything() {
  const sessions = new Map<unknown, HttpTransport>();

  async function openSession() {
    const { server, cleanup } = (await import(referenceFile('everything', 'server/index.js'))).createServer();
    const id = randomUUID();
    const transport = new HttpTransport({ sessionIdGenerator: () => id });
    transport.onclose = () => void (cleanup(id), sessions.delete(id));
    sessions.set(id, transport);
    await server.connect(transport);
    return transport;
  }
  onTestFinished(async () => void (await Promise.all([...sessions.values()].map((one) => one.close()))));

  return {
    sessions,
    async answer({ body, headers }: ModelServerRequest): Promise<RawReply> {
      const id = headers['mcp-session-id'];
      const transport = id ? sessions.get(id) : await openSession();
      if (!transport) return { status: 404, json: {} };
      const init = { method: body ? 'POST' : 'DELETE', headers: headers as Record<string, string> };
      const response = await transport.handleRequest(new Request('http://127.0.0.1/mcp', init), {
        parsedBody: body,
      });
      const chunks = (response.body ?? []) as AsyncIterable<Uint8Array>;
      return { status: response.status, headers: Object.fromEntries(response.headers), chunks };
    },
  };
}

export const isCall = ({ body }: ModelServerRequest) => body?.method === 'tools/call';

type Interception = ScriptedReply | undefined | false;

/** The same on a loopback port of its own. Where `intercept` gives a reply, the reference server is not asked. */
export async function startEverything(
  intercept: (request: ModelServerRequest) => Interception | Promise<Interception> = () => undefined,
) {
  const { answer, sessions } = everything();
  const server = await startModelServer(async (request) => (await intercept(request)) || answer(request));
  onTestFinished(() => server.close());
  return {
    ...server,
    sessions,
    host: new URL(server.url).host,
    calls: (): string[] => server.requests.filter(isCall).map(({ body }) => body.params.name),
  };
}

/** A stdio server that starts a child, writes both their ids to a file, and then neither answers nor ends. */
export const stubbornCommand = (idFile: string) => [
  'sh',
  '-c',
  'trap "" TERM HUP; sleep 600 & echo $$ $! > "$0"; wait',
  idFile,
];

export function isRunning(pid: string): boolean {
  const { stdout } = spawnSync('ps', ['-o', 'stat=', '-p', pid], { encoding: 'utf8' });
  return /^[^Z\s]/.test(stdout.trim());
}
