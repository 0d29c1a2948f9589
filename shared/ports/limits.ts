/** The ports' limits. Both sets of adapters enforce them, so that what runs on a laptop also runs in AWS. */
import { MusterError } from '../errors.js';
import type { QueueMessage } from './messaging.js';
import { MAX_BODY_BYTES } from './storage.js';

/** DynamoDB allows 1,024 bytes in a sort key, and an adapter may add a few of its own. */
const MAX_KEY_BYTES = 1000;

const MESSAGE_ID = /^[!-~]{1,128}$/;

/** A UTF-16 unit takes at most three bytes, so a short text need not be measured. */
export function fitsIn(text: string, maxBytes: number): boolean {
  return text.length * 3 <= maxBytes || Buffer.byteLength(text) <= maxBytes;
}

export function assertBodyFits(body: string): void {
  if (!fitsIn(body, MAX_BODY_BYTES)) {
    throw new MusterError(
      'too_large',
      `A body of ${Buffer.byteLength(body)} bytes is over the limit of ${MAX_BODY_BYTES}. Store it as a blob.`,
    );
  }
}

export function assertKeysFit(...keys: readonly string[]): void {
  for (const key of keys) {
    if (!fitsIn(key, MAX_KEY_BYTES)) {
      throw new MusterError(
        'invalid_input',
        `An id or cursor of ${Buffer.byteLength(key)} bytes is over the limit of ${MAX_KEY_BYTES}.`,
      );
    }
  }
}

export function assertMessageFits({ group, deduplicationId, body }: QueueMessage): void {
  for (const id of [group, deduplicationId]) {
    if (!MESSAGE_ID.test(id)) {
      throw new MusterError(
        'invalid_input',
        `The message id ${JSON.stringify(id)} is not 1 to 128 visible ASCII characters. Use a hash of it.`,
      );
    }
  }
  assertBodyFits(body);
}
