import { randomUUID } from 'node:crypto';
import { expect, onTestFinished } from 'vitest';
import { apiOf } from '../../support/api.js';
import { startModelServer, type ModelScript } from '../../support/model-server.js';
import { startLocalHost } from './local-host.js';
import { isRehearsal, joinRehearsal } from './rehearsed-host.js';

/** A lease must lapse, and a report be given time to arrive, before the sweeper presumes a worker dead. */
export const RECOVERY = { timeout: 120_000, interval: 1_000 };

/**
 * A killed worker's message comes back after its visibility timeout. In a slow rehearsal another journey is running
 * by then, and a janitor that was run days ahead has collected the message's blob, which real time would have kept.
 */
function isLeftOver(fault: string, project: string): boolean {
  const owner = /The blob ([\w-]+)\/blobs\/\w+ is missing/.exec(fault)?.[1];
  return owner !== undefined && owner !== project && owner !== 'default';
}

/**
 * Gives a journey a deployment, a scripted model and a project of its own. When the test ends, it fails on
 * any logged error or fault that it has not said to expect.
 */
export async function startJourney(script: ModelScript) {
  const model = await startModelServer(script);
  const host = await (isRehearsal ? joinRehearsal : startLocalHost)(model.url);
  const expected: RegExp[] = [];
  const name = randomUUID();
  onTestFinished(async () => {
    await model.close();
    const faults = (await host.close()).filter((fault) => !isLeftOver(fault, name));
    expect(faults.filter((fault) => !expected.some((pattern) => pattern.test(fault)))).toEqual([]);
  });

  const as = (key: string) => apiOf(host, key, { 'content-type': 'application/json' });
  const owner = as(host.key);
  const project = await owner.post('/projects', { name });

  return {
    ...as(project.key.secret),
    owner,
    as,
    project: project.name as string,
    key: project.key.secret as string,
    host,
    model,
    callsOf: (subtask: string) => model.requests.filter((call) => call.subtask === subtask),
    logged: async (pattern: RegExp) => (await host.log()).filter((line) => pattern.test(line)),
    expectFaults: (...patterns: RegExp[]) => void expected.push(...patterns),
  };
}

export type Journey = Awaited<ReturnType<typeof startJourney>>;
