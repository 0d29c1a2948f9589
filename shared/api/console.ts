/** Serves the console's files. They hold no data, so they need no key. */
import { readdir, readFile } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { MusterError } from '../errors.js';

const PAGE = 'index.html';
/** Their names hold a hash of their content. */
const ASSETS = 'assets/';

const TYPES: Readonly<Record<string, string>> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
  '.txt': 'text/plain; charset=utf-8',
  '.woff2': 'font/woff2',
};

/** The page shows what models wrote, so even a fault in it must not be able to run that, or to send anything away. */
const POLICY = [
  "default-src 'none'",
  ...['script', 'style', 'img', 'font', 'connect'].map((kind) => `${kind}-src 'self'`),
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
].join('; ');

const GUARDS = {
  'content-security-policy': POLICY,
  'cross-origin-opener-policy': 'same-origin',
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
};

async function listFiles(folder: string): Promise<string[]> {
  const paths = await readdir(folder, { recursive: true }).catch((): string[] => []);
  if (paths.includes(PAGE)) return paths.filter((path) => extname(path) in TYPES);
  throw new MusterError('not_found', 'The console has not been built. Run `npm run build`.');
}

/** `folderOf` is first called when the console is first asked for. */
export function createConsoleServer(folderOf: () => string): (request: Request) => Promise<Response> {
  const compressed = new Map<string, Buffer>();

  async function read(folder: string, path: string, mayCompress: boolean): Promise<Buffer> {
    if (!mayCompress) return readFile(join(folder, path));
    const bytes = compressed.get(path) ?? (await promisify(gzip)(await readFile(join(folder, path))));
    if (path.startsWith(ASSETS)) compressed.set(path, bytes);
    return bytes;
  }

  return async ({ url, headers }) => {
    const folder = folderOf();
    const asked = new URL(url).pathname.slice('/console/'.length);
    // Only a listed name is ever read. Any other path is a place in the console, which its own router finds.
    const isFile = (await listFiles(folder)).includes(asked);
    if (!isFile && asked.startsWith(ASSETS))
      throw new MusterError('not_found', 'The console has been upgraded. Load the page again.');

    const path = isFile ? asked : PAGE;
    const mayCompress = extname(path) !== '.woff2' && /\bgzip\b/i.test(headers.get('accept-encoding') ?? '');
    return new Response(new Uint8Array(await read(folder, path, mayCompress)), {
      headers: {
        ...GUARDS,
        'content-type': TYPES[extname(path)] ?? '',
        'cache-control': path.startsWith(ASSETS) ? 'public, max-age=31536000, immutable' : 'no-cache',
        vary: 'accept-encoding',
        ...(mayCompress && { 'content-encoding': 'gzip' }),
      },
    });
  };
}
