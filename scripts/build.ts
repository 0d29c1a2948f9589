/** Compiles the sources into `dist/`, file for file, and copies the data files that stand beside them. */
import { chmod, cp } from 'node:fs/promises';
import { build } from 'esbuild';

const FOLDERS = ['bin', 'clients', 'functions', 'lib', 'local', 'shared'];

await build({
  entryPoints: FOLDERS.map((folder) => `${folder}/**/*.ts`),
  outdir: 'dist',
  outbase: '.',
  platform: 'node',
  format: 'esm',
  target: 'node20',
  logLevel: 'error',
});
for (const folder of FOLDERS) {
  await cp(folder, `dist/${folder}`, { recursive: true, filter: (path) => !path.endsWith('.ts') });
}
await chmod('dist/bin/muster.js', 0o755);
