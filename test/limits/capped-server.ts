import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { API_KEY, environmentFor, logOf, spawnMuster } from '../../bench/processes.js';
import { useOf } from '../../bench/repository/meter.js';
import { MusterClient } from '../../clients/sdk/index.js';
import { apiOf } from '../support/api.js';
import { startModelServer } from '../support/model-server.js';
import { NOWHERE } from './edges.js';

const HEAP_MB = 256;
const CPU_SECONDS = 240;

/** A real `muster serve`, which dies if it passes its cap on memory or on processor time. */
export async function startCappedServer() {
  const home = mkdtempSync(join(tmpdir(), 'muster-limits-'));
  const model = await startModelServer(({ agent }) => (agent === 'coordinator' ? '{"reply": "ok"}' : 'ok'));
  const server = spawnMuster(
    home,
    {
      ...environmentFor(model.url),
      MODEL_PRICES: 'bench=1/1',
      MUSTER_ALLOW_HOSTS: new URL(NOWHERE).host,
      NODE_OPTIONS: `--max-old-space-size=${HEAP_MB}`,
    },
    ['sh', '-c', `ulimit -t ${CPU_SECONDS} && exec "$@"`, 'sh'],
  );
  const url = await server.url;
  let projects = 0;
  let linesTaken = 0;

  return {
    /** What it has logged since the last call. */
    takeLog() {
      const lines = logOf(server).slice(linesTaken);
      linesTaken += lines.length;
      return lines.join('\n');
    },
    peakMb: () => useOf(server.pid)!.peakMb,
    /** What the server spends on it in processor time, which a busy machine does not change. */
    async timed<Result>(work: () => Promise<Result>) {
      const before = useOf(server.pid)!.cpuSeconds;
      const result = await work();
      return { result, seconds: useOf(server.pid)!.cpuSeconds - before };
    },
    async emptyProject() {
      const { key } = await apiOf({ url }, API_KEY).post('/projects', { name: `p${projects++}` });
      return { api: apiOf({ url }, key.secret), client: new MusterClient({ url, apiKey: key.secret }) };
    },
    async stop() {
      await server.end('SIGKILL');
      await model.close();
      rmSync(home, { recursive: true });
    },
  };
}
