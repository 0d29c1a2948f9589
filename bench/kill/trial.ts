/** Kills a real server again and again under load, lets the last one finish, and audits the whole. */
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { MusterClient } from '../../clients/sdk/index.js';
import { Random } from '../../test/simulation/world/random.js';
import { API_KEY, environmentFor, inScratchFolder, logOf, spawnMuster, type Spawned } from '../processes.js';
import { auditRepeats, auditTasks, inFlightAtKills, repeatsOf } from './audit.js';
import { startLoad } from './load.js';
import { keyOf, startProvider, type Provider } from './provider.js';

export interface TrialOptions {
  readonly kills: number;
  /** Fixes the delays before the kills. What the server is doing at those moments still varies. */
  readonly seed: number;
  /** Told of each restart. There is no time if the process was killed before its first model request. */
  readonly onRestart?: (restart: number, resumeMs: number | undefined) => void;
}

export interface Verdict {
  /** Empty if every promise was kept. */
  readonly faults: readonly string[];
  readonly tasks: number;
  readonly events: number;
  readonly calls: number;
  readonly callsInFlight: number;
  readonly callsRepeated: number;
}

const MAX_WORKING_MS = 1_000;
/** This share of the restarts is killed late in its start-up, which is when it recovers the tasks. */
const EARLY_KILLS = 0.15;
const PATIENCE_MS = 45_000;

/** The server processes that own one data folder, one after another. */
class Lives {
  readonly all: Spawned[] = [];

  constructor(
    private readonly home: string,
    private readonly provider: Provider,
  ) {}

  /** `resumed` gives the time from now to the process's first model request. */
  begin(): { server: Spawned; resumed: Promise<number> } {
    const life = this.all.length;
    const spawnedMs = performance.now();
    const server = spawnMuster(this.home, {
      ...environmentFor(this.provider.url),
      OPENAI_API_KEY: keyOf(life),
    });
    // A process that is killed while starting never prints one.
    server.url.catch(() => undefined);
    this.all.push(server);
    return { server, resumed: this.provider.firstRequestOf(life).then((atMs) => atMs - spawnedMs) };
  }

  /** Follows the server to each new port: a fixed one could be taken by another program between two lives. */
  client(): MusterClient {
    return new MusterClient({
      url: 'http://127.0.0.1',
      apiKey: API_KEY,
      maxRetries: Infinity,
      fetch: async (url, init) => {
        const { pathname, search } = new URL(url);
        const life = this.all.length - 1;
        const response = await fetch(new URL(pathname + search, await this.all[life]?.url), init);
        this.provider.witness(await response.clone().text(), life);
        return response;
      },
    });
  }

  /** A server that recovers as it should has nothing to complain of. */
  complaints(): string[] {
    return this.all.flatMap((server, life) => logOf(server).map((line) => `Server ${life} logged: ${line}`));
  }
}

export async function runTrial(options: TrialOptions): Promise<Verdict> {
  const provider = await startProvider(options.seed);
  const over = new AbortController();
  setMaxListeners(0, over.signal);
  return inScratchFolder(async (home) => {
    const lives = new Lives(home, provider);
    try {
      return await killUnderLoad(lives, provider, options, over.signal);
    } finally {
      over.abort();
      await lives.all.at(-1)?.end('SIGKILL');
      await provider.close();
    }
  });
}

async function killUnderLoad(
  lives: Lives,
  { purchases }: Provider,
  { kills, seed, onRestart }: TrialOptions,
  signal: AbortSignal,
): Promise<Verdict> {
  const random = new Random(seed);
  let { server, resumed } = lives.begin();
  const client = lives.client();
  const load = startLoad(client, signal);
  const loadFailed = load.done.then(() => new Promise<never>(() => undefined));

  function within<Result>(what: string, work: Promise<Result>, limitMs = PATIENCE_MS): Promise<Result> {
    const late = sleep(limitMs, undefined, { ref: false }).then(() => {
      throw new Error([`Waited ${limitMs} ms for ${what}.`, ...lives.complaints()].join('\n'));
    });
    return Promise.race([work, loadFailed, late]);
  }

  let usualMs = 0;
  for (let life = 0; ; life++) {
    const isEarly = random.chance(EARLY_KILLS) && life > 0 && life < kills;
    const fraction = random.fraction();
    const cutShort = isEarly ? [sleep(usualMs * (0.6 + 0.4 * fraction), undefined)] : [];
    const resumeMs = await within('a model request', Promise.race([resumed, ...cutShort]));
    usualMs = resumeMs ?? usualMs;
    if (life > 0) onRestart?.(life, resumeMs);
    if (life === kills) break;

    if (!isEarly) await sleep(fraction * MAX_WORKING_MS);
    const exitCode = await server.end('SIGKILL');
    if (exitCode !== null) throw new Error(`The server exited by itself: ${server.printed.join('\n')}`);
    ({ server, resumed } = lives.begin());
  }

  load.drain();
  await within('the tasks to finish', load.done);
  const auditMs = PATIENCE_MS + load.tasks.length * 100;
  const faults = await within('the audit', auditTasks(client, load.tasks, purchases), auditMs);
  return {
    faults: [...faults, ...auditRepeats(purchases, kills), ...lives.complaints()],
    tasks: load.tasks.length,
    events: load.tasks.reduce((sum, { events }) => sum + events.length, 0),
    calls: purchases.length,
    callsInFlight: inFlightAtKills(purchases, kills).length,
    callsRepeated: repeatsOf(purchases).length,
  };
}
