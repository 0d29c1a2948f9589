/** The server that a system needs, if any, on loopback and in an empty folder. */
import { execFileSync, spawn, spawnSync, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { chownSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { cpuMsOf, environment, isRunning, own, stop } from './children.ts';
import { storedBytes } from './stored-bytes.ts';
import { API_KEY } from './systems/system.ts';
import type { Variant } from './variants.ts';

export interface Backend {
  /** Host and port. */
  readonly address: string;
  readonly cpuMs: () => number;
  readonly storedBytes: () => number;
  readonly stop: () => Promise<void>;
  /** Only where the server is what runs the steps, and so what a crash must hit. */
  readonly engine?: { readonly kill: () => Promise<void>; readonly start: () => Promise<void> };
}

export interface Surroundings {
  readonly folder: string;
  readonly modelUrl: string;
  /** What runs Muster's script: Node with any flags, after any launcher. */
  readonly musterRunner: readonly string[];
}

const HOST = '127.0.0.1';
const MUSTER = join(import.meta.dirname, '../../dist/bin/muster.js');

async function freePort(): Promise<string> {
  const server = createServer().listen(0, HOST);
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return String(port);
}

async function untilReady(server: ChildProcess, probe: string, args: string[]): Promise<void> {
  for (let tries = 0; tries < 200 && isRunning(server); tries++) {
    await sleep(200);
    if (spawnSync(probe, args, { env: environment(), timeout: 10_000 }).status === 0) return;
  }
  await stop(server);
  throw new Error(`${server.spawnfile} did not start. Is it on the PATH?`);
}

async function temporal(folder: string, flags: readonly string[]): Promise<Backend> {
  const port = await freePort();
  const address = `${HOST}:${port}`;
  const args = [
    ...['server', 'start-dev', '--headless', '--ip', HOST, '--port', port],
    ...['--db-filename', join(folder, 'state.db')],
    ...['--dynamic-config-value', 'frontend.enableServerVersionCheck=false', ...flags],
  ];
  const server = own(spawn('temporal', args, { env: environment({ HOME: folder }), stdio: 'ignore' }));
  const probe = ['operator', 'namespace', 'describe', '-n', 'default', '--address', address];
  await untilReady(server, 'temporal', [...probe, '--disable-config-file']);
  return {
    address,
    cpuMs: () => cpuMsOf(server),
    storedBytes: () => storedBytes(folder),
    stop: () => stop(server),
  };
}

/** Postgres refuses to run as root. */
function ownerFor(folder: string): { uid?: number; gid?: number } {
  if (process.getuid?.() !== 0) return {};
  const idOf = (flag: string): number => Number(execFileSync('id', [flag, 'nobody']));
  const owner = { uid: idOf('-u'), gid: idOf('-g') };
  chownSync(folder, owner.uid, owner.gid);
  return owner;
}

async function postgres(folder: string): Promise<Backend> {
  const port = await freePort();
  const options = { stdio: 'ignore', cwd: folder, env: environment(), ...ownerFor(folder) } as const;
  execFileSync('initdb', ['-D', 'pg', '-U', 'bench', '-A', 'trust', '-E', 'UTF8', '--no-sync'], options);
  const args = ['-D', 'pg', '-h', HOST, '-p', port, '-k', '', '-c', 'dynamic_shared_memory_type=mmap'];
  const server = own(spawn('postgres', args, options), 'SIGINT');
  const query = (sql: string): string[] => ['-h', HOST, '-p', port, '-U', 'bench', '-Atc', sql, 'postgres'];
  await untilReady(server, 'psql', query('select 1'));
  const size = "select sum(pg_total_relation_size(relid)) from pg_stat_user_tables where schemaname = 'dbos'";
  return {
    address: `${HOST}:${port}`,
    cpuMs: () => cpuMsOf(server),
    storedBytes: () => Number(execFileSync('psql', query(size), { env: environment() })),
    stop: () => stop(server),
  };
}

async function muster({ folder, modelUrl, musterRunner }: Surroundings): Promise<Backend> {
  const port = await freePort();
  const data = join(folder, 'data');
  const [program, ...args] = [...musterRunner, MUSTER, 'serve', '--port', port, '--data', data];
  const env = environment({
    HOME: folder,
    TMPDIR: folder,
    MUSTER_API_KEY: API_KEY,
    OPENAI_API_KEY: 'mock',
    OPENAI_BASE_URL: modelUrl,
    MODEL_DEFAULT: 'mock',
  });

  function serve(): Promise<ChildProcess> {
    // In the folder, so that it finds no .env of yours. It is stopped gently, so that a profile is written.
    const child = spawn(program, args, { cwd: folder, env, stdio: ['ignore', 'pipe', 'pipe'] });
    own(child, 'SIGTERM');
    return new Promise((resolve, reject) => {
      for (const input of [child.stdout, child.stderr]) {
        createInterface({ input }).on('line', (line) => {
          if (line.includes(`${HOST}:${port}`)) resolve(child);
          else if (!/^(Its|It watches|That link) /.test(line)) console.error(line);
        });
      }
      child.on('error', reject).on('exit', () => reject(new Error('Muster did not start. Is it built?')));
    });
  }

  let server = await serve();
  return {
    address: `${HOST}:${port}`,
    cpuMs: () => cpuMsOf(server),
    storedBytes: () => storedBytes(data),
    stop: () => stop(server),
    engine: {
      kill: () => stop(server, 'SIGKILL'),
      async start() {
        server = await serve();
      },
    },
  };
}

export async function startBackend(variant: Variant, surroundings: Surroundings): Promise<Backend> {
  const { folder } = surroundings;
  switch (variant.system) {
    case 'muster':
      return muster(surroundings);
    case 'temporal':
      return temporal(folder, variant.serverFlags ?? []);
    case 'dbos':
      return postgres(folder);
    default:
      return {
        address: '',
        cpuMs: () => 0,
        storedBytes: () => storedBytes(folder),
        stop: () => Promise.resolve(),
      };
  }
}
