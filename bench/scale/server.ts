/** The built server, with what Linux says of its memory and processor time. */
import { readFileSync } from 'node:fs';
import { MusterClient } from '../../clients/sdk/index.js';
import { API_KEY, environmentFor, logOf, spawnMuster } from '../processes.js';

export interface Measured {
  readonly url: string;
  readonly client: MusterClient;
  /** From spawning the process to its first answer. */
  readonly readyMs: number;
  readonly processorMs: () => number;
  readonly memoryMb: () => { now: number; peak: number };
  readonly log: () => string[];
}

const MS_A_TICK = 10;

/** `NODE_OPTIONS` for the server, such as `--cpu-prof`, can be given as `SERVER_OPTIONS`. */
export async function withServer<Result>(
  home: string,
  modelUrl: string,
  settings: Record<string, string>,
  use: (server: Measured) => Promise<Result>,
): Promise<Result> {
  const startedMs = performance.now();
  const spawned = spawnMuster(home, {
    ...environmentFor(modelUrl),
    NODE_OPTIONS: process.env.SERVER_OPTIONS,
    ...settings,
  });
  const read = (file: string): string => readFileSync(`/proc/${spawned.pid}/${file}`, 'utf8');
  const megabytes = (name: string): number =>
    Number(new RegExp(`${name}:\\s+(\\d+)`).exec(read('status'))?.[1]) / 1_024;
  try {
    const url = await spawned.url;
    const client = new MusterClient({ url, apiKey: API_KEY });
    await client.listTasks();
    return await use({
      url,
      client,
      readyMs: performance.now() - startedMs,
      processorMs() {
        const [user, system] = read('stat').split(') ')[1]?.split(' ').slice(11, 13) ?? [];
        return (Number(user) + Number(system)) * MS_A_TICK;
      },
      memoryMb: () => ({ now: megabytes('VmRSS'), peak: megabytes('VmHWM') }),
      log: () => logOf(spawned),
    });
  } finally {
    await spawned.end('SIGTERM');
  }
}
