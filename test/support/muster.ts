import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { unzipSync } from 'fflate';
import { expect, onTestFinished } from 'vitest';
import { startServer } from '../../local/server.js';
import { UNTRUSTED } from '../../shared/agents/tools/untrusted.js';
import type { Ports } from '../../shared/ports/index.js';
import type { RecordKey, StoredRecord } from '../../shared/ports/storage.js';
import { parseSettings } from '../../shared/settings.js';
import { apiOf } from './api.js';
import { departuresFromCatalogue } from './catalogue.js';
import { startModelServer } from './model-server.js';

export type Script = Parameters<typeof startModelServer>[0];

const KEY = 'test-key';

/** A real local server on a fresh folder, talking to a scripted model. It ends with the test. */
export async function startMuster(script: Script, environment: Record<string, string> = {}) {
  const model = await startModelServer(script);
  const dataDir = await mkdtemp(join(tmpdir(), 'muster-test-'));
  const errors: unknown[] = [];
  const published: { type: string; detail: string }[] = [];
  let aheadMs = 0;
  let mustFail: (record: StoredRecord) => boolean = () => false;
  let onQuery: (partition: string, rows: number) => void = () => {};
  let onRead: (key: RecordKey) => void = () => {};
  let stored: Ports;
  const start = () =>
    startServer({
      port: 0,
      dataDir,
      settings: parseSettings({
        MUSTER_API_KEY: KEY,
        OPENAI_API_KEY: 'model-key',
        OPENAI_BASE_URL: model.url,
        MODEL_DEFAULT: 'test-model',
        ...environment,
      }),
      logger: { info: () => {}, error: (message, fields) => void errors.push({ message, ...fields }) },
      bus: { publish: async (events) => void published.push(...events) },
      instrument: (ports) => ({
        ...(stored = ports),
        clock: { ...ports.clock, now: () => Date.now() + aheadMs },
        records: {
          ...ports.records,
          put: (record) =>
            mustFail(record) ? Promise.reject(new Error('Refused.')) : ports.records.put(record),
          get(key) {
            onRead(key);
            return ports.records.get(key);
          },
          async query(partition, query) {
            const rows = await ports.records.query(partition, query);
            onQuery(partition, rows.length);
            return rows;
          },
        },
      }),
    });
  let server = await start();
  onTestFinished(async () => {
    await model.close();
    await server.stop();
    await rm(dataDir, { recursive: true });
    expect(errors).toEqual([]);
    expect(departuresFromCatalogue(published.map(({ detail }) => JSON.parse(detail)))).toEqual([]);
  });

  const api = apiOf(
    {
      get url() {
        return server.url;
      },
    },
    KEY,
  );

  return {
    model,
    dataDir,
    published,
    /** A test that expects some takes them out. Any that are left fail it. */
    errors,
    get url() {
      return server.url;
    },
    /** For a look at what is stored. */
    get ports() {
      return stored;
    },
    key: KEY,
    ...api,
    events: async (id: string): Promise<any[]> => (await api.get(`/tasks/${id}/events`)).items,
    callsOf: (subtask: string) => model.requests.filter((call) => call.subtask === subtask),
    /** Moves the handlers' clock on. The store's own stays, so what it holds grows older. */
    skip: (ms: number) => void (aheadMs += ms),
    failWrites: (test: typeof mustFail) => void (mustFail = test),
    watchQueries: (listener: typeof onQuery) => void (onQuery = listener),
    watchReads: (listener: typeof onRead) => void (onRead = listener),
    tidy: () => server.tidy(),
    async restart() {
      await server.stop();
      server = await start();
    },
  };
}

export const step = (id: string, depends_on: string[] = [], more: object = {}) => ({
  id,
  agent: 'analysis',
  instructions: `Do ${id}.`,
  depends_on,
  ...more,
});

export const planned = (subtasks: object[], more: object = {}) => ({
  goal: 'A goal',
  plan: { subtasks },
  ...more,
});

export const subtask = (task: any, id: string) => task.subtasks.find((candidate: any) => candidate.id === id);

export const statuses = (task: any) =>
  Object.fromEntries(task.subtasks.map(({ id, status }: any) => [id, status]));

export const call = (name: string, args: object | string = {}) => ({
  toolCalls: [{ name, arguments: args }],
});

export const write = (files: Record<string, string>) => ({
  toolCalls: Object.entries(files).map(([path, content]) => ({
    name: 'write_file',
    arguments: { path, content },
  })),
});

/** One of a reply's `toolCalls`. */
export const delegate = (agent: string, instructions: string) => ({
  name: 'delegate',
  arguments: { agent, instructions },
});

export const APPROVE = JSON.stringify({ verdict: 'approve', findings: [] });

/** How many replies the model has already given in this conversation. */
export const turnOf = (request: any): number =>
  request.body.messages.filter(({ role }: any) => role === 'assistant').length;

/** A message's text, without the mark that begins a tool's result. */
const textOf = ({ content }: { content: string }): string =>
  content.startsWith(UNTRUSTED) ? content.slice(UNTRUSTED.length) : content;

export const lastMessage = (request: any): string => textOf(request.body.messages.at(-1));

/** Never answers, until the client hangs up. */
export const hang = (request: { signal: AbortSignal }) =>
  new Promise<string>((resolve) => request.signal.addEventListener('abort', () => resolve('too late')));

export async function download(task: any) {
  const response = await fetch(task.result.package_url);
  expect(response.status).toBe(200);
  const zip = new Uint8Array(await response.arrayBuffer());
  const { '.muster/manifest.json': manifest, ...files } = Object.fromEntries(
    Object.entries(unzipSync(zip)).map(([path, bytes]) => [path, Buffer.from(bytes).toString()]),
  );
  return { zip, files, manifest: JSON.parse(manifest!) };
}

export function deferred<Value>() {
  let resolve!: (value: Value) => void;
  const promise = new Promise<Value>((settle) => (resolve = settle));
  return { promise, resolve };
}
