/** Puts the user's own adapters into the publisher's bundle, and into no other. */
import { cpSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import type { Construct } from 'constructs';
import type * as Esbuild from 'esbuild';
import { messageOf, MusterError } from '../shared/errors.js';
import { bundleOf } from './assets.js';
import { REQUIRE_BANNER } from './bundles.js';

/** Where each module lies in the bundle. */
export function bundledPaths(modules: readonly string[]): string[] {
  return modules.map((_, index) => `adapters/${index}.mjs`);
}

/** Only those who have adapters need a bundler. */
function bundler(): typeof Esbuild {
  try {
    return createRequire(import.meta.url)('esbuild') as typeof Esbuild;
  } catch (cause) {
    throw new MusterError('bad_settings', 'Adapters are bundled with esbuild. Run: npm install esbuild', {
      cause,
    });
  }
}

export function publisherBundleOf(scope: Construct, modules: readonly string[]): string {
  const plain = bundleOf(scope, 'publisher');
  if (modules.length === 0) return plain;
  const { buildSync } = bundler();
  // Two deployments in one app may have different adapters.
  const folder = `${plain}-${scope.node.addr}`;
  rmSync(folder, { recursive: true, force: true });
  cpSync(plain, folder, { recursive: true });
  for (const [index, path] of bundledPaths(modules).entries()) {
    const module = resolve(modules[index] ?? '');
    try {
      buildSync({
        entryPoints: [module],
        outfile: join(folder, path),
        bundle: true,
        platform: 'node',
        format: 'esm',
        target: 'node20',
        minifyWhitespace: true,
        banner: { js: REQUIRE_BANNER },
        logLevel: 'silent',
      });
    } catch (cause) {
      throw new MusterError('bad_settings', `The adapter ${module} cannot be bundled. ${messageOf(cause)}`, {
        cause,
      });
    }
  }
  return folder;
}
