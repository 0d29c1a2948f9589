/** The storage ports on one SQLite file and a folder. */
import { MusterError } from '../../shared/errors.js';
import { systemClock, type Clock } from '../../shared/ports/clock.js';
import type { Blobs, Ledger, Records } from '../../shared/ports/storage.js';
import { createBlobStore } from './blobs.js';
import { openDataFile } from './data-file.js';
import { Database } from './database.js';
import { createLedger } from './ledger.js';
import { createRecords } from './records.js';
import { createSignedUrls } from './signed-urls.js';
import { streamLedger, type LedgerStream, type StreamHandler } from './stream.js';

export interface LocalStore {
  readonly ledger: Ledger;
  readonly records: Records;
  readonly blobs: Blobs;
  /**
   * Resolves if a write is lost or refused: to a `DiskFault` if the disk is the cause. The store then refuses
   * every operation and has released the folder. Drop whatever was read from it, and open it again.
   */
  readonly failed: Promise<MusterError>;
  /** What `failed` resolves to, from the very moment of the failure. */
  readonly failure: () => MusterError | undefined;
  /** Resolves once every earlier write is on disk. */
  readonly flush: () => Promise<void>;
  /**
   * Streams flushed ledger entries to the store's one relay, in order and at least once, retrying a batch
   * until it succeeds. The returned function stops the stream.
   */
  readonly relayTo: (
    handler: StreamHandler,
    onError: (error: unknown) => void,
    gatherMs?: number,
  ) => () => Promise<void>;
  /** Whether the relay has been given every flushed entry. */
  readonly isRelayed: () => boolean;
  /** Answers a URL from `blobs.downloadUrl` or `uploadUrl`. Throws `forbidden` unless its signature is good and current. */
  readonly serveSigned: (request: Request) => Promise<Response>;
  /** Leaves no copy on disk of what has been deleted. */
  readonly scrub: () => void;
  /** Stops the relay, flushes, and releases the folder. */
  readonly close: () => Promise<void>;
}

/** Throws `folder_in_use` if another process has the folder, and `unreadable_data` if a newer Muster wrote it. */
export function openStore(dataDir: string, clock: Clock = systemClock): LocalStore {
  const database = new Database(openDataFile(dataDir));
  try {
    return assemble(database, dataDir, clock);
  } catch (error) {
    database.close();
    throw error;
  }
}

function assemble(database: Database, dataDir: string, clock: Clock): LocalStore {
  const [secret] = database.read<{ value: Uint8Array }>(
    "SELECT value FROM meta WHERE name = 'download_secret'",
  );
  if (!secret) {
    throw new MusterError(
      'unreadable_data',
      `The data folder ${dataDir} has lost its signing key. Restore it.`,
    );
  }
  const blobStore = createBlobStore(database, dataDir, clock);
  const { serve, ...signers } = createSignedUrls(blobStore, secret.value, clock);
  let stream: LedgerStream | undefined;

  return {
    ledger: createLedger(database),
    records: createRecords(database),
    blobs: { ...blobStore, ...signers },
    failed: database.failed,
    failure: () => database.failure,
    flush: () => database.flush(),
    scrub: () => database.scrub(),
    relayTo: (handler, onError, gatherMs = 0) =>
      (stream = streamLedger(database, { handler, onError, clock, gatherMs })).stop,
    isRelayed: () => stream?.isCaughtUp() ?? false,
    serveSigned: serve,
    async close() {
      await stream?.stop();
      database.close();
    },
  };
}
