import { defineConfig } from 'vitest/config';

/** `npm run test:install`: these tests install the package as a user does, from this machine's npm registry. */
export default defineConfig({
  test: { include: ['test/install/*.install.ts'], testTimeout: 900_000, hookTimeout: 1_800_000 },
});
