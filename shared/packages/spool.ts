import { randomUUID } from 'node:crypto';
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/**
 * One temporary file that holds the contents of an archive, a revision or a package, so that memory need not. No
 * entry's name ever becomes a path on disk. The file has no name either, so it goes however the process ends.
 */
export class Spool {
  readonly descriptor: number;
  #end = 0;

  constructor() {
    const path = join(tmpdir(), `muster-${randomUUID()}`);
    this.descriptor = openSync(path, 'wx+', 0o600);
    unlinkSync(path);
  }

  /** Gives a function that reads the chunks back. */
  async add(chunks: AsyncIterable<Uint8Array>): Promise<() => Buffer> {
    const start = this.#end;
    for await (const chunk of chunks) this.append(chunk);
    const length = this.#end - start;
    return () => this.read(start, length);
  }

  /** Gives where the bytes begin. */
  append(bytes: Uint8Array): number {
    const start = this.#end;
    writeFileSync(this.descriptor, bytes);
    this.#end += bytes.length;
    return start;
  }

  close(): void {
    closeSync(this.descriptor);
  }

  read(start: number, length: number): Buffer<ArrayBuffer> {
    const bytes = Buffer.alloc(length);
    return bytes.subarray(0, readSync(this.descriptor, bytes, 0, length, start));
  }
}
