import { readdirSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

/** Signs that a test file changes its process: a module, a client's class, the environment or the clock. */
const CHANGES_ITS_PROCESS = /\bvi\.(mock|doMock|stub|spyOn|useFakeTimers)|aws-sdk-client-mock|aws\/support\//;

/** `npm run test:slow` runs the `*.slow.test.ts` files, which keeps `npm test` under five minutes. */
const wantsSlow = process.env.TIER === 'slow';

const files = readdirSync(new URL('test', import.meta.url), { recursive: true, encoding: 'utf8' })
  .filter((path) => path.endsWith('.test.ts') && !path.startsWith('live/'))
  .filter((path) => path.endsWith('.slow.test.ts') === wantsSlow)
  .map((path) => `test/${path}`);
const isolated = files.filter(
  (path) =>
    path.startsWith('test/aws/') ||
    CHANGES_ITS_PROCESS.test(readFileSync(new URL(path, import.meta.url), 'utf8')),
);
const sharing = files.filter((path) => !isolated.includes(path));

export const common = {
  setupFiles: ['test/support/after-each-file.ts'],
  testTimeout: 60_000,
  hookTimeout: 120_000,
  expect: { poll: { timeout: 30_000 } },
  // No test may reach a real account, a real registry or the instance metadata service.
  env: {
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_ACCESS_KEY_ID: 'test',
    AWS_SECRET_ACCESS_KEY: 'test',
    AWS_REGION: 'us-east-1',
    AWS_ENDPOINT_URL: 'http://127.0.0.1:9',
    npm_config_registry: 'http://127.0.0.1:9/',
    PIP_INDEX_URL: 'http://127.0.0.1:9/simple/',
    CDK_DISABLE_CLI_TELEMETRY: 'true',
  },
};

export default defineConfig({
  test: {
    reporters: ['default', './test/support/summary.ts'],
    // Many tests wait on timers and child processes, so even two cores are best shared among three files.
    maxWorkers: Math.max(3, availableParallelism()),
    // Loading and warming up the server costs more than most files' tests, so files share a process if they can.
    projects: [
      { test: { ...common, name: 'isolated', include: isolated } },
      { test: { ...common, name: 'sharing', include: sharing, isolate: false } },
    ],
  },
});
