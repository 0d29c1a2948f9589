import { build } from 'esbuild';

export const SDK_LIMIT_BYTES = 30_000;

/** All of the SDK as a page would get it: minified, not compressed, and under the global name `sdk`. */
export async function bundleSdk(): Promise<{ code: string; inputs: string[] }> {
  const { outputFiles, metafile } = await build({
    entryPoints: ['clients/sdk/index.ts'],
    platform: 'browser',
    globalName: 'sdk',
    bundle: true,
    minify: true,
    write: false,
    metafile: true,
  });
  return { code: outputFiles.map(({ text }) => text).join(''), inputs: Object.keys(metafile.inputs) };
}
