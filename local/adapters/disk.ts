/** Tells the disk's faults, which can be waited out, from all others, and finds out when one is over. */
import { randomBytes, randomUUID } from 'node:crypto';
import { open, rm, statfs } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf, MusterError } from '../../shared/errors.js';

const MB = 1024 * 1024;
/** Enough for thousands of steps. With much less, work would resume only to lose its calls in flight again. */
const ROOM_TO_RESUME_BYTES = 16 * MB;

const SYSTEM_CODES = ['ENOSPC', 'EDQUOT', 'EFBIG', 'EIO', 'EROFS'];
/** SQLite says `FULL` only for ENOSPC. A quota or a limit on file size comes as an I/O error. */
const SQLITE_CODES = Object.values({ IOERR: 10, FULL: 13 });

/** The disk refused a write. */
export class DiskFault extends MusterError {
  /** The free space with which it is worth going on. */
  readonly neededBytes: number;

  /** `refusedBytes` is the size of the write, where it is large: recovery will make it again. */
  constructor(cause: unknown, refusedBytes = 0) {
    const neededMb = Math.ceil((ROOM_TO_RESUME_BYTES + refusedBytes) / MB);
    super(
      'unavailable',
      `The data folder cannot be written: ${messageOf(cause)}. Nothing acknowledged is lost. Free ${neededMb} MB on its disk, and work will go on by itself.`,
      { cause, retryable: true },
    );
    this.neededBytes = neededMb * MB;
  }
}

/** The primary result code, without the extended bits. */
export function sqliteCodeOf(error: unknown): number | undefined {
  return error instanceof Error && 'errcode' in error ? Number(error.errcode) & 0xff : undefined;
}

/** Whether this error, or one that caused it, is the disk's refusal. */
export function isDiskError(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  return (
    SQLITE_CODES.includes(sqliteCodeOf(error) ?? 0) ||
    SYSTEM_CODES.includes((error as NodeJS.ErrnoException).code ?? '') ||
    isDiskError(error.cause)
  );
}

/** Writes that many bytes to find out, since a count of free blocks knows nothing of quotas and limits. */
export async function hasRoom(folder: string, bytes: number): Promise<boolean> {
  try {
    // Asked first, so that the probe does not keep taking the last of the disk from other programs.
    const { blocks, bavail, bsize } = await statfs(folder);
    if (blocks > 0 && bavail * bsize < bytes) return false;
    await writeProbe(join(folder, `probe-${randomUUID()}`), bytes);
    return true;
  } catch (error) {
    if (isDiskError(error)) return false;
    throw error;
  }
}

async function writeProbe(path: string, bytes: number): Promise<void> {
  const file = await open(path, 'wx', 0o600);
  try {
    // With no name, it gives its space back however the process ends.
    await rm(path);
    // Random, because a file system that compresses would find room for any number of zeros.
    for (let written = 0; written < bytes; written += MB) await file.writeFile(randomBytes(MB));
    await file.sync();
  } finally {
    await file.close();
  }
}
