import { defineConfig } from 'vitest/config';
import { common } from '../../vitest.config.js';

/** `npm run record:fixtures`. The deployments' stand-ins are made of the test runner's mocks, so it runs the writer. */
export default defineConfig({
  test: { ...common, include: ['test/compatibility/write-fixtures.ts'], testTimeout: 600_000, bail: 1 },
});
