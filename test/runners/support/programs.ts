import { mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { ADAPTERS } from '../../../clients/cli/runner/adapters/index.js';
import { parseProfiles } from '../../../clients/cli/runner/profiles.js';
import { Runner } from '../../../clients/cli/runner/runner.js';
import { MusterClient } from '../../../clients/sdk/index.js';
import { listen } from '../../clients/user.js';

export interface ProgramCall {
  readonly args: string[];
  readonly prompt: string;
  readonly folder: string;
  readonly files: string[];
  readonly variables: string[];
  readonly pids: number[];
}

export interface Act {
  /** Null deletes. */
  readonly write?: Record<string, string | null>;
  readonly usage?: { input: number; output: number; usd: number };
  readonly raw?: string;
  readonly answer?: string;
  readonly error?: string;
  readonly then?: 'crash' | 'hang' | 'chatter';
}

export type ProgramScript = (call: ProgramCall, earlier: number) => Act | Promise<Act>;

export function aFolder(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'muster-runner-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A process that is dead but not yet reaped does not count. */
export function isRunning(pid: number): boolean {
  try {
    return process.platform === 'linux'
      ? !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'latin1'))
      : process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** Gives the profile of a fake program that does as the script says. */
export async function scriptProgram(script: ProgramScript) {
  const calls: ProgramCall[] = [];
  const url = await listen(async (request, response) => {
    const call = (await json(request)) as ProgramCall;
    response.end(JSON.stringify(await script(call, calls.push(call) - 1)));
  });
  const command = [process.execPath, resolve('test/runners/support/fake-program.mjs')];
  const profile = ({ env, ...more }: Record<string, any> = {}) => ({
    command,
    env: { FAKE_URL: url, ...env },
    ...more,
  });
  return { calls, profile };
}

/** A runner in this process, which follows the server across a restart. It ends with the test. */
export function startRunner(
  server: { readonly url: string },
  apiKey: string,
  profiles: object,
  home = aFolder(),
) {
  const { programs } = parseProfiles({ programs: profiles }, 'The test');
  const offered = [...programs].map(([name, { adapter }]) => ({
    name,
    adapter,
    version: '0.0.1',
    capabilities: [...ADAPTERS[adapter].capabilities],
  }));
  const client = new MusterClient({
    url: server.url,
    apiKey,
    maxRetries: 0,
    fetch: (url, init) => fetch(url.replace(new URL(url).origin, server.url), init),
  });
  const said: string[] = [];
  const say = (line: string) => void said.push(line);
  const stopping = new AbortController();
  const options = {
    client,
    name: 'laptop',
    slots: 2,
    home,
    offered,
    programs,
    checkers: new Map(),
    say,
    beatMs: 40,
  };
  const working = new Runner(options).work(stopping.signal);
  const stop = () => (stopping.abort(), working);
  onTestFinished(stop);
  return { said, home, stop };
}
