/** Reads ZIP and tar files as one kind of list. The format is told by content, since downloads are often misnamed. */
import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { open } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { crc32, createGunzip } from 'node:zlib';
import { extract } from 'tar-stream';
import yauzl from 'yauzl';

const TAR_BLOCK_BYTES = 512;

export interface Member {
  /** As the archive spells it. */
  readonly name: string;
  readonly type: 'file' | 'directory' | 'symlink' | 'link' | 'other';
  readonly bytes: number;
  readonly mode: number;
  /** Where a link leads, unless its content says so. */
  readonly target?: string | undefined;
  /** Never gives more than `bytes`. */
  readonly open: () => Promise<AsyncIterable<Uint8Array>>;
}

export interface Reader {
  /** Sees a member before any of it is unpacked; in a ZIP, before any member is. */
  readonly admit: (member: Member) => void;
  readonly take: (member: Member) => Promise<void>;
  /** How much a tar may swell to, with its headers and padding. */
  readonly maxStreamBytes: number;
}

export async function readMembers(file: string, reader: Reader): Promise<void> {
  const handle = await open(file);
  const { buffer: head } = await handle.read(Buffer.alloc(TAR_BLOCK_BYTES)).finally(() => handle.close());
  if (head.toString('latin1', 257, 262) === 'ustar') return readTar(file, false, reader);
  if (head[0] === 0x1f && head[1] === 0x8b) return readTar(file, true, reader);
  if (head.toString('latin1', 0, 2) === 'PK') return readZip(file, reader);
  throw new Error('it is not a folder, or a .zip, .tar or .tar.gz file');
}

/** yauzl checks an entry's size, but not its content. */
async function* checked(chunks: AsyncIterable<Buffer>, expected: number): AsyncGenerator<Buffer> {
  let sum = 0;
  for await (const chunk of chunks) {
    sum = crc32(chunk, sum);
    yield chunk;
  }
  if (sum !== expected) throw new Error('its checksum is wrong');
}

async function readZip(file: string, { admit, take }: Reader): Promise<void> {
  const zip = await yauzl.openPromise(file, { autoClose: false, decodeStrings: false });
  try {
    const members: Member[] = [];
    for await (const entry of zip.eachEntry()) {
      const { generalPurposeBitFlag, fileNameRaw, extraFields, externalFileAttributes } = entry;
      // macOS writes names in UTF-8 without saying so, and Windows has written them with backslashes.
      const name = isUtf8(fileNameRaw)
        ? fileNameRaw.toString().replaceAll('\\', '/')
        : yauzl.getFileNameLowLevel(generalPurposeBitFlag, fileNameRaw, extraFields, false);
      if (entry.isEncrypted()) throw new Error(`${JSON.stringify(name)} is encrypted`);
      const mode = externalFileAttributes >>> 16;
      const type = name.endsWith('/') ? 'directory' : (mode & 0o170000) === 0o120000 ? 'symlink' : 'file';
      const member: Member = {
        name,
        type,
        mode,
        bytes: entry.uncompressedSize,
        open: async () => checked(await zip.openReadStreamPromise(entry), entry.crc32),
      };
      admit(member);
      members.push(member);
    }
    for (const member of members) await take(member);
  } finally {
    zip.close();
  }
}

async function readTar(
  file: string,
  isCompressed: boolean,
  { admit, take, maxStreamBytes }: Reader,
): Promise<void> {
  const tar = extract();
  let lastBlock = Buffer.alloc(0);
  async function* bounded(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    let bytes = 0;
    for await (const chunk of chunks) {
      if ((bytes += chunk.length) > maxStreamBytes)
        throw new Error('its headers and padding unpack past the limit');
      lastBlock = Buffer.concat([lastBlock, chunk.subarray(-TAR_BLOCK_BYTES)]).subarray(-TAR_BLOCK_BYTES);
      yield chunk;
    }
  }
  async function takeAll(): Promise<void> {
    for await (const entry of tar) {
      const { name, type, size: bytes, mode, linkname } = entry.header;
      const member: Member = {
        name,
        type: (['file', 'directory', 'symlink', 'link'] as const).find((known) => known === type) ?? 'other',
        bytes,
        mode,
        target: linkname,
        open: () => Promise.resolve(entry as AsyncIterable<Uint8Array>),
      };
      admit(member);
      await take(member);
      entry.resume();
    }
  }

  const sink = tar as unknown as NodeJS.WritableStream;
  const reading = isCompressed
    ? pipeline(createReadStream(file), createGunzip(), bounded, sink)
    : pipeline(createReadStream(file), bounded, sink);
  // Whichever side fails stops the other, which then only knows that it was stopped.
  for (const outcome of await Promise.allSettled([takeAll(), reading])) {
    if (outcome.status === 'rejected') throw outcome.reason;
  }
  // One that was cut between two entries is otherwise sound.
  if (lastBlock.some(Boolean))
    throw new Error('it lacks the empty block that ends a tar file, so it was cut short');
}
