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

export interface Spawned {
  readonly pid: number;
  /** The first loopback URL that it prints. Rejects if it ends without one. */
  readonly url: Promise<string>;
  /** Every line so far, from both of its outputs. */
  readonly printed: readonly string[];
  /** The exit code, or null if a signal ended it. */
  readonly exited: Promise<number | null>;
  readonly end: (signal: NodeJS.Signals) => Promise<number | null>;
}

export const API_KEY = 'bench';

function spawnServer([program = '', ...args]: readonly string[], env: NodeJS.ProcessEnv): Spawned {
  const child = spawn(program, args, { env, stdio: ['ignore', 'pipe', 'pipe'] });
  const exited = once(child, 'close').then(() => child.exitCode);
  const printed: string[] = [];
  const url = new Promise<string>((resolve, reject) => {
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
    pid: child.pid ?? NaN,
    url,
    printed,
    exited,
    end(signal) {
      child.kill(signal);
      return exited;
    },
  };
}

async function running({ pid, url, end }: Spawned): Promise<Running> {
  return {
    url: await url,
    residentMb: () =>
      Number(execFileSync('ps', ['-o', 'rss=', '-p', String(pid)], { encoding: 'utf8' })) / 1_024,
    async stop() {
      await end('SIGTERM');
    },
  };
}

export function startModel(): Promise<Running> {
  return running(spawnServer([process.execPath, '--import', 'tsx', 'bench/model.ts'], process.env));
}

/** Spawns the built `muster serve`, with all its files under `home`. A `launcher` must `exec` its arguments. */
export function spawnMuster(home: string, env: NodeJS.ProcessEnv, launcher: readonly string[] = []): Spawned {
  const serve = ['dist/bin/muster.js', 'serve', '--port', '0', '--data', join(home, 'data')];
  return spawnServer([...launcher, process.execPath, ...serve], {
    PATH: process.env.PATH,
    HOME: home,
    TMPDIR: home,
    ...env,
  });
}

/** What a Muster server has printed, apart from its greeting. */
export function logOf({ printed }: Spawned): string[] {
  return printed.filter(
    (line) => !/^(Muster is serving|Its (data|key|console) is|It watches|That link works) /.test(line),
  );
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

/** Runs the built `muster serve`, as a user would, on the data folder under `home`. */
export async function withMusterIn<Result>(
  home: string,
  modelUrl: string,
  use: (muster: RunningMuster) => Promise<Result>,
): Promise<Result> {
  const startedMs = performance.now();
  const server = await running(spawnMuster(home, environmentFor(modelUrl)));
  try {
    const client = new MusterClient({ url: server.url, apiKey: API_KEY });
    await client.listTasks();
    return await use({ ...server, client, readyMs: performance.now() - startedMs });
  } finally {
    await server.stop();
  }
}

/** The same, on an empty data folder. */
export function withMuster<Result>(
  modelUrl: string,
  use: (muster: RunningMuster) => Promise<Result>,
): Promise<Result> {
  return inScratchFolder((home) => withMusterIn(home, modelUrl, use));
}
