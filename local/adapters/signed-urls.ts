/** The local stand-in for S3's presigned URLs. */
import { createHmac, timingSafeEqual } from 'node:crypto';
import { attachmentDisposition } from '../../shared/content-disposition.js';
import { MusterError } from '../../shared/errors.js';
import { sha256 } from '../../shared/hash.js';
import type { Clock } from '../../shared/ports/clock.js';
import type { Blobs, DownloadOptions } from '../../shared/ports/storage.js';
import type { BlobStore } from './blobs.js';
import { promised } from './promised.js';

const ROUTES = { GET: '/downloads/', PUT: '/uploads/' } as const;
const SIGNED_PARAMETERS = ['filename', 'sha256', 'bytes', 'expires'];

type Method = keyof typeof ROUTES;

export interface SignedUrls extends Pick<Blobs, 'downloadUrl' | 'uploadUrl'> {
  readonly serve: (request: Request) => Promise<Response>;
}

export function createSignedUrls(blobs: BlobStore, secret: Uint8Array, clock: Clock): SignedUrls {
  /** Signs the path as it is sent, so that nothing is decoded until it is known to be ours. */
  function signatureOf(method: Method, { pathname, searchParams }: URL): string {
    const signed = [method, pathname, ...SIGNED_PARAMETERS.map((name) => searchParams.getAll(name))];
    return createHmac('sha256', secret).update(JSON.stringify(signed)).digest('hex');
  }

  function sign(
    method: Method,
    key: string,
    { origin, expiresInSeconds }: Omit<DownloadOptions, 'filename'>,
    parameters: Record<string, string>,
  ): string {
    const url = new URL(ROUTES[method] + key.split('/').map(encodeURIComponent).join('/'), origin);
    url.search = String(
      new URLSearchParams({
        ...parameters,
        expires: String(Math.ceil(clock.now() / 1000 + expiresInSeconds)),
      }),
    );
    url.searchParams.set('signature', signatureOf(method, url));
    return url.href;
  }

  function keyOf(method: Method, url: URL): string {
    const refusal = (state: string): MusterError =>
      new MusterError(
        'forbidden',
        method === 'GET'
          ? `This download link ${state}. Read the task again for a new one.`
          : `This upload link ${state}. Ask for a new one.`,
      );
    const expected = Buffer.from(signatureOf(method, url));
    const received = Buffer.from(url.searchParams.get('signature') ?? '');
    if (received.length !== expected.length || !timingSafeEqual(received, expected))
      throw refusal('is not valid');
    if (clock.now() > Number(url.searchParams.get('expires')) * 1000) throw refusal('has expired');
    return decodeURIComponent(url.pathname.slice(ROUTES[method].length));
  }

  async function download(url: URL): Promise<Response> {
    const blob = await blobs.open(keyOf('GET', url));
    if (!blob) throw new MusterError('not_found', 'The file behind this download link no longer exists.');

    const filename = url.searchParams.get('filename') ?? '';
    return new Response(blob.stream(), {
      headers: {
        'Content-Type': filename.endsWith('.zip') ? 'application/zip' : 'application/octet-stream',
        'Content-Length': String(blob.size),
        'Content-Disposition': attachmentDisposition(filename),
        'Cache-Control': 'private, no-store',
        'X-Content-Type-Options': 'nosniff',
      },
    });
  }

  async function upload(url: URL, { body }: Request): Promise<Response> {
    const key = keyOf('PUT', url);
    const mismatch = (): MusterError =>
      new MusterError(
        'invalid_input',
        'The body is not the blob that this link was made for. Check its size and SHA-256.',
      );
    const bytes = Buffer.allocUnsafeSlow(Number(url.searchParams.get('bytes')));
    let size = 0;
    for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
      if (size + chunk.length > bytes.length) throw mismatch();
      bytes.set(chunk, size);
      size += chunk.length;
    }
    if (size < bytes.length || sha256(bytes) !== url.searchParams.get('sha256')) throw mismatch();
    // It needs no flush of its own: the task that refers to it is flushed after it, and says so if it is missing.
    await blobs.put(key, bytes);
    return new Response();
  }

  return {
    downloadUrl: promised((key: string, options: DownloadOptions) =>
      sign('GET', key, options, { filename: options.filename }),
    ),
    uploadUrl: (key, options) =>
      Promise.resolve({
        url: sign('PUT', key, options, { sha256: options.sha256, bytes: String(options.bytes) }),
        headers: {},
      }),
    serve: (request) =>
      request.method === 'PUT' ? upload(new URL(request.url), request) : download(new URL(request.url)),
  };
}
