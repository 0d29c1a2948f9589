import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { API_KEY, environmentFor, logOf, spawnMuster } from '../../../bench/processes.js';
import { MusterClient, type TaskEvent } from '../../../clients/sdk/index.js';
import { startModelServer, type ModelScript, type ModelServer } from '../../support/model-server.js';

export function aHome(): string {
  const home = mkdtempSync(join(tmpdir(), 'muster-durability-'));
  onTestFinished(() => rmSync(home, { recursive: true }));
  return home;
}

export async function aModel(script: ModelScript): Promise<ModelServer> {
  const model = await startModelServer(script);
  onTestFinished(() => model.close());
  return model;
}

/** A real `muster serve` process, which ends with the test. Its client never tries a request again. */
export async function serve(home: string, model: ModelServer, launcher: readonly string[] = []) {
  const server = spawnMuster(home, environmentFor(model.url), launcher);
  onTestFinished(async () => void (await server.end('SIGKILL')));
  const url = await server.url;
  const client = new MusterClient({ url, apiKey: API_KEY, maxRetries: 0 });
  return {
    ...server,
    url,
    client,
    health: () => fetch(`${url}/health`),
    log: () => logOf(server),
    async finished(id: string) {
      const events: TaskEvent[] = [];
      for await (const event of client.watchTask(id)) events.push(event);
      return { ...(await client.getTask(id)), events };
    },
  };
}

export async function eventually(holds: () => unknown): Promise<void> {
  await vi.waitUntil(holds, { timeout: 30_000, interval: 20 });
}

export const chainOf = (...ids: string[]) => ({
  goal: 'A goal',
  plan: {
    subtasks: ids.map((id, index) => ({
      id,
      agent: 'analysis',
      instructions: `Do ${id}.`,
      depends_on: ids.slice(0, index).slice(-1),
    })),
  },
});

export const subtasksCalled = (model: ModelServer): string[] => model.requests.map(({ subtask }) => subtask);
