/** Builds `dist/cdk/`: the construct as one module, and beside it the functions that it deploys. */
import { rm, writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { build, type Plugin } from 'esbuild';
import { REQUIRE_BANNER } from '../lib/bundles.js';
import { compileFunctions } from '../lib/compile.js';
import { licencesOf } from './licences.js';

const OUTDIR = resolve('dist/cdk');

const packagedCode: Plugin = {
  name: 'packaged-code',
  setup: (bundler) =>
    bundler.onResolve({ filter: /^\.\/code\.js$/ }, () => ({ path: resolve('lib/code.packaged.ts') })),
};

await rm(OUTDIR, { recursive: true, force: true });
const construct = await build({
  entryPoints: ['lib/index.ts'],
  outdir: OUTDIR,
  bundle: true,
  // The construct resolves models' names, but need never load their clients.
  splitting: true,
  metafile: true,
  external: ['aws-cdk-lib', 'constructs', 'zod'],
  mainFields: ['module', 'main'],
  banner: { js: REQUIRE_BANNER },
  plugins: [packagedCode],
  platform: 'node',
  format: 'esm',
  target: 'node20',
  logLevel: 'error',
});
await writeFile(`${OUTDIR}/LICENSES.txt`, await licencesOf(construct.metafile));
const metafile = compileFunctions(`${OUTDIR}/functions`);
await writeFile(`${OUTDIR}/functions/LICENSES.txt`, await licencesOf(metafile));
