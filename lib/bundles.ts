import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import { FUNCTION_NAMES, FUNCTIONS, type FunctionName } from '../shared/topology.js';

export type BundleName = FunctionName | 'sandbox';

export const BUNDLE_NAMES: readonly BundleName[] = [...FUNCTION_NAMES, 'sandbox'];

/** The repository. */
const ROOT = fileURLToPath(new URL('..', import.meta.url));

/** CommonJS dependencies need `require`, which an ES module lacks. The alias cannot clash with bundled names. */
const REQUIRE_BANNER =
  "import { createRequire as createBundleRequire } from 'node:module';" +
  'const require = createBundleRequire(import.meta.url);';

/** Files that code finds beside itself, as a folder in the bundle and its source. */
function dataFoldersOf(name: BundleName): Record<string, string> {
  if (name === 'sandbox') return { runtime: 'shared/sandbox/runtime' };
  return name === 'api' || FUNCTIONS[name].callsModels ? { definitions: 'shared/agents/definitions' } : {};
}

/**
 * Writes each function to `outdir/<name>/index.mjs`, with the SDK that it was tested with rather than the
 * runtime's. One pass serves them all, since they share most of their code, and it needs no Docker.
 */
export function bundleFunctions(outdir: string): void {
  rmSync(outdir, { recursive: true, force: true });
  buildSync({
    absWorkingDir: ROOT,
    entryPoints: BUNDLE_NAMES.map((name) => ({ in: `./functions/${name}/index`, out: `${name}/index` })),
    outdir,
    outExtension: { '.js': '.mjs' },
    bundle: true,
    platform: 'node',
    format: 'esm',
    // The tests load these same bundles on every Node that Muster supports.
    target: 'node20',
    // The SDK's ES modules let unused commands be dropped. Names are kept, for the sake of stack traces.
    mainFields: ['module', 'main'],
    minifySyntax: true,
    banner: { js: REQUIRE_BANNER },
    logLevel: 'error',
  });
  for (const name of BUNDLE_NAMES) {
    for (const [folder, source] of Object.entries(dataFoldersOf(name))) {
      cpSync(join(ROOT, source), join(outdir, name, folder), { recursive: true });
    }
  }
}
