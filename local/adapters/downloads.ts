/** The local stand-in for S3's presigned URLs. */
import { createHmac, timingSafeEqual } from 'node:crypto';
import { attachmentDisposition } from '../../shared/content-disposition.js';
import { MusterError } from '../../shared/errors.js';
import type { Clock } from '../../shared/ports/clock.js';
import type { DownloadOptions } from '../../shared/ports/storage.js';
import type { BlobStore } from './blobs.js';

const ROUTE = '/downloads/';

export interface Downloads {
  readonly url: (key: string, options: DownloadOptions) => string;
  readonly serve: (request: Request) => Promise<Response>;
}

export function createDownloads(blobs: BlobStore, secret: Uint8Array, clock: Clock): Downloads {
  /** Signs the path as it is sent, so that nothing is decoded until it is known to be ours. */
  function signatureOf({ pathname, searchParams }: URL): string {
    const signed = [pathname, searchParams.getAll('filename'), searchParams.getAll('expires')];
    return createHmac('sha256', secret).update(JSON.stringify(signed)).digest('hex');
  }

  function assertValid(url: URL): void {
    const expected = Buffer.from(signatureOf(url));
    const received = Buffer.from(url.searchParams.get('signature') ?? '');
    if (received.length !== expected.length || !timingSafeEqual(received, expected)) {
      throw new MusterError(
        'forbidden',
        'This download link is not valid. Read the task again for a new one.',
      );
    }
    if (clock.now() > Number(url.searchParams.get('expires')) * 1000) {
      throw new MusterError(
        'forbidden',
        'This download link has expired. Read the task again for a new one.',
      );
    }
  }

  return {
    url(key, { filename, expiresInSeconds, origin }) {
      const url = new URL(ROUTE + key.split('/').map(encodeURIComponent).join('/'), origin);
      url.searchParams.set('filename', filename);
      url.searchParams.set('expires', String(Math.ceil(clock.now() / 1000 + expiresInSeconds)));
      url.searchParams.set('signature', signatureOf(url));
      return url.href;
    },

    async serve(request) {
      const url = new URL(request.url);
      assertValid(url);

      const bytes = await blobs.get(decodeURIComponent(url.pathname.slice(ROUTE.length)));
      if (!bytes) throw new MusterError('not_found', 'The file behind this download link no longer exists.');

      const filename = url.searchParams.get('filename') ?? '';
      return new Response(bytes, {
        headers: {
          'Content-Type': filename.endsWith('.zip') ? 'application/zip' : 'application/octet-stream',
          'Content-Length': String(bytes.length),
          'Content-Disposition': attachmentDisposition(filename),
          'Cache-Control': 'private, no-store',
          'X-Content-Type-Options': 'nosniff',
        },
      });
    },
  };
}
