import { defineConfig } from 'vitest/config';
import { common } from '../../vitest.config.js';

export default defineConfig({
  test: { ...common, include: ['test/console/*.browser.ts'], testTimeout: 180_000, maxWorkers: 2 },
});
