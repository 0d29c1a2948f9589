/** Serves the console's files. They hold no data, so they need no key. */
import { readFile } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { MusterError } from '../errors.js';

const PAGE = 'index.html';
/** Their names hold a hash of their content. */
const ASSETS = 'assets/';
/** No other path is ever read, and this one cannot lead out of the folder. */
const FILE = /^(assets\/)?\w[\w.-]{0,100}$/;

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

/** `folderOf` is first called when the console is first asked for. */
function unlessMissing(error: unknown): undefined {
  if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
}

/** `folderOf` is first called when the console is first asked for. */
export function createConsoleServer(folderOf: () => string): (request: Request) => Promise<Response> {
  const compressed = new Map<string, Buffer>();

  async function read(path: string, asGzip: boolean): Promise<Buffer> {
    const file = join(folderOf(), path);
    if (!asGzip) return readFile(file);
    const bytes = compressed.get(path) ?? (await promisify(gzip)(await readFile(file)));
    if (path.startsWith(ASSETS)) compressed.set(path, bytes);
    return bytes;
  }

  async function serveFile(path: string, { headers }: Request): Promise<Response | undefined> {
    const type = FILE.test(path) ? TYPES[extname(path)] : undefined;
    if (type === undefined) return undefined;
    const asGzip = extname(path) !== '.woff2' && /\bgzip\b/i.test(headers.get('accept-encoding') ?? '');
    const bytes = await read(path, asGzip).catch(unlessMissing);
    if (!bytes) return undefined;
    return new Response(new Uint8Array(bytes), {
      headers: {
        ...GUARDS,
        'content-type': type,
        'cache-control': path.startsWith(ASSETS) ? 'public, max-age=31536000, immutable' : 'no-cache',
        vary: 'accept-encoding',
        ...(asGzip && { 'content-encoding': 'gzip' }),
      },
    });
  }

  return async (request) => {
    const path = new URL(request.url).pathname.slice('/console/'.length);
    const file = await serveFile(path, request);
    if (file) return file;
    if (path.startsWith(ASSETS))
      throw new MusterError('not_found', 'The console has been upgraded. Load the page again.');
    // Any other path is a place in the console, which its own router finds.
    const page = await serveFile(PAGE, request);
    if (page) return page;
    throw new MusterError('not_found', 'The console has not been built. Run `npm run build`.');
  };
}
