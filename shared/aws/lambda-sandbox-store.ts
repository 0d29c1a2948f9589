/** The caller's side of S3: it writes each order, and signs a URL for all that the order may touch. */
import { randomUUID } from 'node:crypto';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { GetObjectCommand, HeadObjectCommand, PutObjectCommand, type S3Client } from '@aws-sdk/client-s3';
import { getSignedUrl } from '@aws-sdk/s3-request-presigner';
import type { FileContent } from '../ports/checks.js';
import type { Order, Work } from '../sandbox/remote.js';
import { BLOBS_PREFIX, LAYERS_PREFIX, SANDBOX_PREFIX } from './environment.js';

/** Longer than the waits for a throttled function and its whole run. */
const URL_LIFETIME = { expiresIn: 1200 };
/** A blob that holds less than this of the files is not worth a request, or a URL of its own size. */
const MIN_FETCHED_BYTES = 16_384;

export interface PlacedOrder {
  readonly url: string;
  readonly readReply: (signal: AbortSignal) => Promise<string>;
}

/** One project's part of the bucket. */
export class SandboxStore {
  constructor(
    private readonly s3: S3Client,
    private readonly bucket: string,
    private readonly project: string,
  ) {}

  hasLayer(key: string): Promise<boolean> {
    return this.s3.send(new HeadObjectCommand(this.#layer(key))).then(
      () => true,
      (error: unknown) => {
        if ((error as Error).name === 'NotFound') return false;
        throw error;
      },
    );
  }

  urlToWriteLayer(key: string): Promise<string> {
    return getSignedUrl(this.s3, new PutObjectCommand(this.#layer(key)), URL_LIFETIME);
  }

  /** `makes` are the only layers that the job can write. */
  async place(
    work: Work,
    files: readonly FileContent[],
    makes: readonly string[],
    abortSignal: AbortSignal,
  ): Promise<PlacedOrder> {
    const name = `${SANDBOX_PREFIX}${this.project}/${randomUUID()}`;
    const [request, reply] = [this.#object(`${name}/order`), this.#object(`${name}/reply`)];
    const byKey = async (keys: readonly string[], sign: (key: string) => Promise<string>) =>
      Object.fromEntries(await Promise.all(keys.map(async (key) => [key, await sign(key)] as const)));
    const order: Order = {
      work,
      ...(await this.#locate(files)),
      readable_layers: await byKey('job' in work ? work.job.layers : [], (key) =>
        this.#urlToRead(this.#layer(key)),
      ),
      writable_layers: await byKey(makes, (key) => this.urlToWriteLayer(key)),
      reply_url: await getSignedUrl(this.s3, new PutObjectCommand(reply), URL_LIFETIME),
    };
    const Body = await promisify(gzip)(JSON.stringify(order));
    await this.s3.send(new PutObjectCommand({ ...request, Body }), { abortSignal });

    return {
      url: await this.#urlToRead(request),
      readReply: async (signal) => {
        const stored = await this.s3.send(new GetObjectCommand(reply), { abortSignal: signal });
        return (await stored.Body?.transformToString()) ?? '';
      },
    };
  }

  async #locate(files: readonly FileContent[]): Promise<Pick<Order, 'inline' | 'blobs'>> {
    const byBlob = new Map<string | undefined, FileContent[]>();
    for (const file of files) {
      const members = byBlob.get(file.stored?.key) ?? [];
      members.push(file);
      byBlob.set(file.stored?.key, members);
    }
    const located: Pick<Order, 'inline' | 'blobs'> = { inline: [], blobs: [] };
    for (const [key, members] of byBlob) {
      if (
        key !== undefined &&
        members.reduce((sum, { bytes }) => sum + bytes.length, 0) >= MIN_FETCHED_BYTES
      ) {
        located.blobs.push({
          url: await this.#urlToRead(this.#object(BLOBS_PREFIX + key)),
          files: members.map(({ path, executable, bytes, stored }) => ({
            path,
            executable,
            offset: stored?.offset ?? 0,
            size: bytes.length,
          })),
        });
        continue;
      }
      for (const { path, executable, bytes } of members)
        located.inline.push({ path, executable, base64: Buffer.from(bytes).toString('base64') });
    }
    return located;
  }

  #urlToRead(object: { Bucket: string; Key: string }): Promise<string> {
    return getSignedUrl(this.s3, new GetObjectCommand(object), URL_LIFETIME);
  }

  #layer(key: string): { Bucket: string; Key: string } {
    return this.#object(`${LAYERS_PREFIX}${this.project}/${key}`);
  }

  #object(Key: string): { Bucket: string; Key: string } {
    return { Bucket: this.bucket, Key };
  }
}
