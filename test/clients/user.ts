import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { quote, splitChain } from '../../shared/checks/shell.js';
import { startModelServer, type ModelScript } from '../support/model-server.js';

export const PROGRAM = resolve('dist/bin/muster.js');

type Environment = Record<string, string | undefined>;

/** A person with an empty home and working folder, and a scripted model if a script is given. */
export async function aUser(script?: ModelScript) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'muster-cli-')));
  const [home, cwd] = [join(root, 'home'), join(root, 'work')];
  for (const folder of [home, cwd]) mkdirSync(folder);
  const model = script && (await startModelServer(script));
  const environment = {
    PATH: process.env.PATH,
    HOME: home,
    OLLAMA_HOST: '127.0.0.1:9',
    ...(model && { OPENAI_BASE_URL: model.url, MODEL_DEFAULT: 'test-model' }),
  };
  const stops: (() => Promise<unknown>)[] = [];
  onTestFinished(async () => {
    await Promise.all(stops.map((stop) => stop()));
    await model?.close();
    rmSync(root, { recursive: true });
  });

  function launch(program: string, args: string[], env: Environment = {}) {
    const child = spawn(program, args, { cwd, env: { ...environment, ...env } });
    const seen = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'] as const) {
      child[name].setEncoding('utf8').on('data', (text: string) => (seen[name] += text));
    }
    const ended = once(child, 'close').then(([code]) => ({ code: code as number | null, ...seen }));
    const stop = (signal: NodeJS.Signals) => (child.kill(signal), ended);
    stops.push(() => stop('SIGKILL'));
    const says = (pattern: RegExp) =>
      eventually(
        () => pattern.exec(seen.stdout + seen.stderr)?.[0],
        () => `${pattern} in ${JSON.stringify(seen)}`,
      );
    return { child, ended, stop, says };
  }
  const start = (args: string[], env?: Environment) => launch(process.execPath, [PROGRAM, ...args], env);

  function write(path: string, content: string | Uint8Array) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), content);
    return path;
  }

  return {
    home,
    cwd,
    requests: model?.requests ?? [],
    launch,
    start,
    write,
    read: (path: string) => readFileSync(resolve(cwd, path)),
    plan: (...subtasks: object[]) => ['--plan', write('plan.json', JSON.stringify({ subtasks }))],
    muster: (args: string[], env?: Environment) => start(args, env).ended,
    /** Runs the first command that some output offers. */
    paste: (output: string) => start([...splitChain(/: muster (.*)/.exec(output)![1]!)![0]!.words]).ended,
    /** Runs under a pseudo-terminal, from util-linux's `script`. All that is shown comes on `stdout`. */
    atTerminal(args: string[], env?: Environment) {
      const command = `exec ${[process.execPath, PROGRAM, ...args].map(quote).join(' ')}`;
      return launch('script', ['-qec', command, '/dev/null'], { TERM: 'xterm', ...env });
    },
    async serve(args: string[] = [], env?: Environment) {
      const server = start(['serve', '--port', '0', ...args], env);
      return { ...server, url: await server.says(/http:\/\/127\.0\.0\.1:\d+/) };
    },
  };
}

export function eventually<Value>(look: () => Value, wanted = () => String(look)) {
  return vi.waitFor(
    () => {
      const value = look();
      if (!value) throw new Error(`Never saw ${wanted()}`);
      return value;
    },
    { timeout: 30_000, interval: 20 },
  );
}

/** Serves on loopback until the test ends. */
export async function listen(listener: RequestListener, port = 0) {
  const server = createServer(listener);
  await once(server.listen(port, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
