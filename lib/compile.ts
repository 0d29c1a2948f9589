/** Compiles the functions' sources. It runs only in a checkout: the package ships the result. */
import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { buildSync, type Metafile } from 'esbuild';
import { FUNCTIONS } from '../shared/topology.js';
import { BUNDLE_NAMES, LAYOUT_FILE, REQUIRE_BANNER, type BundleName, type Layout } from './bundles.js';
import { byName } from './names.js';

const ROOT = fileURLToPath(new URL('..', import.meta.url));

/** It reads its WebAssembly from its own folder, so it cannot be bundled. */
const RUFF = 'node_modules/@astral-sh/ruff-wasm-nodejs';

/** Folders that the code finds beside itself, and their sources. */
const DATA = {
  definitions: 'shared/agents/definitions',
  console: 'dist/console',
  runtime: 'shared/sandbox/runtime',
  python: 'functions/python',
  [RUFF]: RUFF,
} as const;

function dataOf(name: BundleName): (keyof typeof DATA)[] {
  if (name === 'sandbox') return ['runtime'];
  if (name === 'installer') return ['runtime', 'python'];
  if (name === 'code' || name === 'reviewer') return ['definitions', RUFF];
  if (name === 'api') return ['definitions', 'console'];
  return FUNCTIONS[name].admitsTasks || FUNCTIONS[name].callsModels ? ['definitions'] : [];
}

function layoutOf({ outputs }: Metafile): Layout {
  const importsOf = new Map(
    Object.entries(outputs).map(([path, { imports }]) => [
      basename(path),
      imports.filter(({ external }) => !external).map((imported) => basename(imported.path)),
    ]),
  );
  return byName(BUNDLE_NAMES, (name) => {
    const entry = `${name}.mjs`;
    const reached = new Set(importsOf.get(entry));
    for (const file of reached) for (const next of importsOf.get(file) ?? []) reached.add(next);
    const beside = [...reached, ...dataOf(name)].map((path) => [path, path] as const);
    return { 'index.mjs': entry, ...Object.fromEntries(beside) };
  });
}

/** One pass serves every function, with the SDK that it was tested with rather than the runtime's, and no Docker. */
export function compileFunctions(outdir: string): Metafile {
  rmSync(outdir, { recursive: true, force: true });
  const { metafile } = buildSync({
    absWorkingDir: ROOT,
    entryPoints: BUNDLE_NAMES.map((name) => ({ in: `./functions/${name}/index`, out: name })),
    outdir,
    outExtension: { '.js': '.mjs' },
    bundle: true,
    // What is imported lazily gets a file of its own, which a cold start need not parse.
    splitting: true,
    metafile: true,
    platform: 'node',
    format: 'esm',
    // The tests load these same bundles on every Node that Muster supports.
    target: 'node20',
    // The SDK's ES modules let unused commands be dropped.
    mainFields: ['module', 'main'],
    alias: {
      'node:http': './functions/support/node-http.cjs',
      // ESLint requires it, and breaks on its ES module.
      esquery: 'esquery/dist/esquery.min.js',
    },
    // Names and short lines are kept, for the sake of stack traces.
    minifySyntax: true,
    minifyWhitespace: true,
    lineLimit: 200,
    banner: { js: REQUIRE_BANNER },
    logLevel: 'error',
  });
  for (const [folder, source] of Object.entries(DATA)) {
    cpSync(join(ROOT, source), join(outdir, folder), { recursive: true });
  }
  writeFileSync(join(outdir, LAYOUT_FILE), JSON.stringify(layoutOf(metafile)));
  return metafile;
}
