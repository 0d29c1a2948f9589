/** What the client's groups of methods share. */
import { Transport, type ClientOptions, type RequestOptions } from './transport.js';
import type { Page, Task } from './types.js';

export interface CreateOptions extends RequestOptions {
  readonly idempotencyKey?: string;
}

export abstract class Methods {
  protected readonly transport: Transport;

  constructor(options: ClientOptions = {}) {
    this.transport = new Transport(options);
  }

  /** Starts a task, always with an idempotency key. */
  protected create(path: string[], body: object, options?: CreateOptions): Promise<Task> {
    return this.transport.json('POST', path, { body, ...once(options) });
  }
}

/** Gives a call an idempotency key, so that the server acts once however often it is sent. */
export function once({ idempotencyKey, ...options }: CreateOptions = {}): RequestOptions & {
  headers: Record<string, string>;
} {
  return {
    headers: { 'idempotency-key': idempotencyKey ?? hex(crypto.getRandomValues(new Uint8Array(16))) },
    ...options,
  };
}

export async function* itemsOf<Item>(
  list: (cursor: string | undefined) => Promise<Page<Item>>,
  cursor: string | undefined,
): AsyncGenerator<Item> {
  do {
    const page = await list(cursor);
    yield* page.items;
    cursor = page.next_cursor ?? undefined;
  } while (cursor !== undefined);
}

export async function sha256(bytes: Uint8Array<ArrayBuffer>): Promise<string> {
  // Web Crypto first copies what it hashes, and a package can be large.
  const { process: host } = globalThis as { process?: Partial<NodeJS.Process> };
  const node = host?.getBuiltinModule?.('node:crypto');
  if (node) return node.createHash('sha256').update(bytes).digest('hex');
  return hex(new Uint8Array(await crypto.subtle.digest('SHA-256', bytes)));
}

function hex(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');
}
