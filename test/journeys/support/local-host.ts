import { randomUUID } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { vi } from 'vitest';
import { startServer } from '../../../local/server.js';
import type { Ports } from '../../../shared/ports/index.js';
import { parseSettings } from '../../../shared/settings.js';
import type { Host } from './host.js';

const KEY = 'the-owners-key';
/** A sandbox that is not to be had on this system. */
const MISSING_SANDBOX = process.platform === 'darwin' ? 'bubblewrap' : 'sandbox-exec';

async function later<Result>(laterMs: number, action: () => Promise<Result>): Promise<Result> {
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + laterMs, shouldAdvanceTime: true });
  try {
    return await action();
  } finally {
    vi.useRealTimers();
  }
}

/** The local server on a fresh folder, in this process. */
export async function startLocalHost(modelUrl: string): Promise<Host> {
  const dataDir = await mkdtemp(join(tmpdir(), 'muster-journey-'));
  const [notes, errors]: [string[], string[]] = [[], []];
  const into = (lines: string[]) => (message: string, fields?: object) =>
    void lines.push(JSON.stringify({ message, ...fields }));
  const published: unknown[] = [];
  let refuses: (body: string) => boolean = () => false;
  let ports: Ports;
  const secrets: Record<string, string> = {};

  function instrument(real: Ports): Ports {
    const guarded =
      <Item extends { body: string }>(write: (item: Item) => Promise<boolean>) =>
      (item: Item) =>
        refuses(item.body) ? Promise.reject(new Error('The store refused the write.')) : write(item);
    const records = { ...real.records, put: guarded(real.records.put) };
    const ledger = { ...real.ledger, append: guarded(real.ledger.append) };
    return (ports = { ...real, records, ledger });
  }

  const start = (environment = {}) =>
    startServer({
      port: 0,
      dataDir,
      settings: parseSettings({
        MUSTER_API_KEY: KEY,
        OPENAI_BASE_URL: modelUrl,
        MODEL_DEFAULT: 'test-model',
        MODEL_PRICES: 'test-model=1/2',
        MUSTER_MAX_RUNNING: '3',
        MUSTER_ADAPTERS: 'examples/adapter/wiki.mjs',
        MUSTER_ALLOW_HOSTS: new URL(modelUrl).host,
        ...secrets,
        ...environment,
      }),
      logger: { info: into(notes), error: into(errors) },
      bus: {
        publish: async (events) => void published.push(...events.map(({ detail }) => JSON.parse(detail))),
      },
      instrument,
    });
  let server = await start();

  return {
    get url() {
      return server.url;
    },
    key: KEY,
    modelOrigin: new URL(modelUrl).origin,
    busEvents: async () => published,
    log: async () => [...notes, ...errors],

    // Here one process holds every worker. It is cut off from its store, and then started again.
    async killWorkers() {
      refuses = () => true;
      const errorsBefore = errors.length;
      await server.stop();
      errors.length = errorsBefore;
      refuses = () => false;
      server = await start();
    },
    enqueue: (role, body) =>
      ports.queues.send(role, [{ group: randomUUID(), deduplicationId: randomUUID(), body }]),
    refuseWritesWith: async (text) => void (refuses = (body) => text !== '' && body.includes(text)),
    hurry: async () => {},
    async storeSecret(name, value) {
      secrets[name] = value;
      await server.stop();
      server = await start();
    },
    async setSandbox(state) {
      await server.stop();
      server = await start(state === 'down' ? { MUSTER_SANDBOX: MISSING_SANDBOX } : {});
    },
    sweep: async () => {},
    async fireSchedulesLater(laterMs) {
      await server.stop();
      server = await later(laterMs, start);
    },
    runJanitorLater: (laterMs) => later(laterMs, server.tidy),
    fetchLater: (url, laterMs) => later(laterMs, () => fetch(url)),

    async close() {
      await server.stop();
      await rm(dataDir, { recursive: true });
      return errors;
    },
  };
}
