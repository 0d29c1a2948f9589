import { cpSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { FUNCTION_NAMES, type FunctionName } from '../shared/topology.js';

export type BundleName = FunctionName | 'sandbox' | 'installer';

export const BUNDLE_NAMES: readonly BundleName[] = [...FUNCTION_NAMES, 'sandbox', 'installer'];

/** For each bundle: every path in it, and the file or folder of the compiled code that goes there. */
export type Layout = Record<BundleName, Record<string, string>>;

/** CommonJS dependencies need `require`, which an ES module lacks. */
export const REQUIRE_BANNER =
  "const require = globalThis.process.getBuiltinModule('node:module').createRequire(import.meta.url);";

export const LAYOUT_FILE = 'layout.json';

/** The compiled code holds each shared file once. This gives every function a folder of only what it imports. */
export function layOutBundles(code: string, outdir: string): void {
  const layout = JSON.parse(readFileSync(join(code, LAYOUT_FILE), 'utf8')) as Layout;
  rmSync(outdir, { recursive: true, force: true });
  for (const name of BUNDLE_NAMES) {
    for (const [path, source] of Object.entries(layout[name])) {
      cpSync(join(code, source), join(outdir, name, path), { recursive: true });
    }
  }
}
