/** Retries for the failures that the SDK cannot retry for us. */
import { MusterError } from '../errors.js';
import type { Clock } from '../ports/clock.js';

export const MAX_ATTEMPTS = 6;
const FIRST_DELAY_MS = 50;

/** SQS and EventBridge both take ten entries a call. This many bytes leaves room under either's 1 MB. */
const MAX_BATCH_ENTRIES = 10;
const MAX_BATCH_BYTES = 900_000;
const PARALLEL_BATCHES = 16;

export function pauseAfter(attempt: number, clock: Clock): Promise<void> {
  return clock.sleep(Math.random() * FIRST_DELAY_MS * 2 ** (attempt - 1));
}

export interface Refusal {
  /** The entry's place in its batch. */
  readonly index: number;
  readonly reason: string;
  readonly retryable: boolean;
}

export interface BatchApi<Entry> {
  /** For messages, such as `The reports queue`. */
  readonly name: string;
  readonly bytesOf: (entry: Entry) => number;
  /** Resolves to the entries that were refused inside a successful response. */
  readonly send: (batch: readonly Entry[]) => Promise<Refusal[]>;
}

/** Sends entries in no particular order, and throws unless every one was accepted. */
export async function sendInBatches<Entry>(
  entries: readonly Entry[],
  api: BatchApi<Entry>,
  clock: Clock,
): Promise<void> {
  const waiting = batchesOf(entries, api.bytesOf).values();
  const senders = Array.from({ length: PARALLEL_BATCHES }, async () => {
    for (const batch of waiting) await sendBatch(batch, api, clock);
  });
  // Lambda freezes whatever is still running when a handler returns, so nothing may be left behind.
  await Promise.allSettled(senders);
  await Promise.all(senders);
}

async function sendBatch<Entry>(batch: readonly Entry[], api: BatchApi<Entry>, clock: Clock): Promise<void> {
  for (let attempt = 1, unsent = batch; ; attempt++) {
    const refusals = await api.send(unsent);
    const worst = refusals.find(({ retryable }) => !retryable) ?? refusals[0];
    if (!worst) return;
    if (!worst.retryable || attempt === MAX_ATTEMPTS) {
      throw new MusterError(
        'unavailable',
        `${api.name} refused ${refusals.length} of ${batch.length} entries: ${worst.reason}`,
        { retryable: worst.retryable },
      );
    }
    unsent = unsent.filter((_, place) => refusals.some(({ index }) => index === place));
    await pauseAfter(attempt, clock);
  }
}

function batchesOf<Entry>(entries: readonly Entry[], bytesOf: (entry: Entry) => number): Entry[][] {
  const batches: Entry[][] = [];
  let batchBytes = 0;
  for (const entry of entries) {
    const bytes = bytesOf(entry);
    const batch = batches.at(-1);
    if (batch && batch.length < MAX_BATCH_ENTRIES && batchBytes + bytes <= MAX_BATCH_BYTES) {
      batch.push(entry);
      batchBytes += bytes;
    } else {
      batches.push([entry]);
      batchBytes = bytes;
    }
  }
  return batches;
}
