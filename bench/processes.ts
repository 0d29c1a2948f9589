import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { MusterClient } from '../clients/sdk/index.js';

export interface Running {
  readonly url: string;
  readonly residentMb: () => number;
  readonly stop: () => Promise<void>;
}

export interface RunningMuster extends Running {
  readonly client: MusterClient;
  /** From spawning the process to its first answer. */
  readonly readyMs: number;
}

export const API_KEY = 'bench';

/** Starts Node, and resolves once it has printed a loopback URL. */
async function startNode(args: readonly string[], env: NodeJS.ProcessEnv): Promise<Running> {
  const child = spawn(process.execPath, args, { env, stdio: ['ignore', 'pipe', 'pipe'] });
  const exited = once(child, 'exit');
  const printed: string[] = [];
  const url = await new Promise<string>((resolve, reject) => {
    for (const input of [child.stdout, child.stderr]) {
      createInterface({ input }).on('line', (line) => {
        printed.push(line);
        const found = /http:\/\/127\.0\.0\.1:\d+(\/v1)?/.exec(line);
        if (found) resolve(found[0]);
      });
    }
    child.on('close', () => reject(new Error(`${args.join(' ')} ended early: ${printed.join('\n')}`)));
  });
  return {
    url,
    residentMb: () =>
      Number(execFileSync('ps', ['-o', 'rss=', '-p', String(child.pid)], { encoding: 'utf8' })) / 1_024,
    async stop() {
      child.kill();
      await exited;
    },
  };
}

export function startModel(): Promise<Running> {
  return startNode(['--import', 'tsx', 'bench/model.ts'], process.env);
}

export function environmentFor(modelUrl: string): Record<string, string> {
  return {
    MUSTER_API_KEY: API_KEY,
    OPENAI_API_KEY: 'bench',
    OPENAI_BASE_URL: modelUrl,
    MODEL_DEFAULT: 'bench',
    MODEL_ANALYSIS: 'bench',
  };
}

export async function inScratchFolder<Result>(use: (folder: string) => Promise<Result>): Promise<Result> {
  const folder = await mkdtemp(join(tmpdir(), 'muster-bench-'));
  try {
    return await use(folder);
  } finally {
    await rm(folder, { recursive: true });
  }
}

/** Runs the built `muster serve`, as a user would, on an empty data folder. */
export function withMuster<Result>(
  modelUrl: string,
  use: (muster: RunningMuster) => Promise<Result>,
): Promise<Result> {
  return inScratchFolder(async (home) => {
    const startedMs = performance.now();
    const args = ['dist/bin/muster.js', 'serve', '--port', '0', '--data', join(home, 'data')];
    const server = await startNode(args, { HOME: home, ...environmentFor(modelUrl) });
    try {
      const client = new MusterClient({ url: server.url, apiKey: API_KEY });
      await client.listTasks();
      return await use({ ...server, client, readyMs: performance.now() - startedMs });
    } finally {
      await server.stop();
    }
  });
}
