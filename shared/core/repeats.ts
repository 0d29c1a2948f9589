/** A command that came with an idempotency key is noted in its own commit, so the two cannot part in a crash. */
import { MusterError } from '../errors.js';

export interface Receipt {
  /** A hash of the sender and its idempotency key. */
  readonly key: string;
  /** A hash of what was asked. */
  readonly request: string;
}

const REMEMBERED = 200;

export function withReceipt(
  receipts: readonly Receipt[] = [],
  receipt: Receipt | undefined,
): readonly Receipt[] {
  return receipt ? [...receipts.slice(1 - REMEMBERED), receipt] : receipts;
}

/** Throws if the key was used for something else. */
export function isRepeat(receipts: readonly Receipt[], { key, request }: Receipt): boolean {
  const earlier = receipts.find((receipt) => receipt.key === key);
  if (earlier && earlier.request !== request)
    throw new MusterError(
      'idempotency_conflict',
      'That Idempotency-Key was used for another request. Choose a new one.',
    );
  return earlier !== undefined;
}
