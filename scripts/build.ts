/** Builds `dist/`: the SDK and the adapters' interface as a module each, and the `muster` command as a bundle, which starts in half the time. */
import { chmod, cp, rm, writeFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { build } from 'esbuild';
import { licencesOf } from './licences.js';

const COMMAND = 'dist/bin';
/** The code finds these beside itself, so they go beside the bundle. */
const DATA = ['shared/agents/definitions', 'shared/sandbox/runtime', 'local/demo/replies.yaml'];

const common = { platform: 'node', format: 'esm', target: 'node20', logLevel: 'error' } as const;

await build({ ...common, entryPoints: ['clients/sdk/index.ts'], bundle: true, outdir: 'dist/clients/sdk' });

await build({
  ...common,
  entryPoints: ['shared/integrations/adapter.ts'],
  bundle: true,
  packages: 'external',
  outfile: 'dist/adapter/index.js',
});

await rm(COMMAND, { recursive: true, force: true });
const { metafile } = await build({
  ...common,
  entryPoints: ['bin/muster.ts'],
  outdir: COMMAND,
  bundle: true,
  splitting: true,
  metafile: true,
  external: ['@photostructure/sqlite'],
  // Bundled CommonJS packages still require Node's own modules. One chunk has a `process` of its own.
  banner: {
    js: "const require = globalThis.process.getBuiltinModule('node:module').createRequire(import.meta.url);",
  },
});
for (const path of DATA) await cp(path, `${COMMAND}/${basename(path)}`, { recursive: true });
await writeFile(`${COMMAND}/LICENSES.txt`, await licencesOf(metafile));
await chmod(`${COMMAND}/muster.js`, 0o755);
