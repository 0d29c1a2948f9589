import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build, type Metafile } from 'esbuild';
import { describe, expect, it } from 'vitest';
import { BUNDLE_NAMES, LAYOUT_FILE, type Layout } from '../../lib/bundles.js';
import { compileFunctions } from '../../lib/compile.js';
import { FUNCTIONS, type FunctionName } from '../../shared/topology.js';
import { scratchFolder } from '../clients/repository.js';

const ADAPTERS =
  /node_modules\/(@octokit|@notionhq|cockatiel)\/|shared\/integrations\/(\w+\/|integrations\.ts|publish\.ts)/;

const chunksOf = ({ outputs }: Metafile) =>
  new Map(Object.entries(outputs).map(([path, chunk]) => [basename(path), chunk]));

function adaptersIn(metafile: Metafile, files: Iterable<string>): string[] {
  const chunks = chunksOf(metafile);
  const inputs = [...files].flatMap((file) => Object.entries(chunks.get(file)?.inputs ?? {}));
  return inputs
    .filter(([path, { bytesInOutput }]) => bytesInOutput > 0 && ADAPTERS.test(path))
    .map(([path]) => path);
}

/** What is loaded with a file, before any `import()`. */
function loadedWith(metafile: Metafile, entry: string): Set<string> {
  const chunks = chunksOf(metafile);
  const loaded = new Set([entry]);
  for (const file of loaded)
    for (const { kind, path } of chunks.get(file)?.imports ?? [])
      if (kind === 'import-statement') loaded.add(basename(path));
  return loaded;
}

describe('the adapters and their client', () => {
  it("are in no bundle of a function that does not use them, and in no part of the publisher's cold start", () => {
    const folder = join(scratchFolder(), 'compiled');
    const metafile = compileFunctions(folder);
    const layout: Layout = JSON.parse(readFileSync(join(folder, LAYOUT_FILE), 'utf8'));

    for (const name of BUNDLE_NAMES.filter((one) => !FUNCTIONS[one as FunctionName]?.usesIntegrations))
      expect(adaptersIn(metafile, Object.values(layout[name])), name).toEqual([]);
    expect(adaptersIn(metafile, Object.values(layout.publisher)).join()).toContain('@octokit/core');
    expect(adaptersIn(metafile, loadedWith(metafile, 'publisher.mjs'))).toEqual([]);
  });

  it('are not loaded when the local server starts', async () => {
    const { metafile } = await build({
      entryPoints: ['local/server.ts'],
      outdir: 'unwritten',
      write: false,
      bundle: true,
      splitting: true,
      metafile: true,
      packages: 'external',
      platform: 'node',
      format: 'esm',
    });

    expect(adaptersIn(metafile, chunksOf(metafile).keys())).toContain('shared/integrations/github/read.ts');
    expect(adaptersIn(metafile, loadedWith(metafile, 'server.js'))).toEqual([]);
  });
});
