import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/live/*.test.ts'],
    testTimeout: 1_800_000,
    reporters: ['verbose'],
    disableConsoleIntercept: true,
  },
});
