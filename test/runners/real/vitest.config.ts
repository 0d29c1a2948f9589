import { defineConfig } from 'vitest/config';

/** `npm run test:runners`, which installs the programs and takes the network away. */
export default defineConfig({
  test: {
    include: ['test/runners/real/*.real.ts'],
    testTimeout: 120_000,
    expect: { poll: { timeout: 60_000 } },
  },
});
