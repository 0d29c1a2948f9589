/**
 * A bucket that holds a minute's requests and refills evenly. It is one counter, the time at which the bucket will
 * be full again, so every process shares it and nothing is left to expire.
 */
import { randomInt } from 'node:crypto';
import { keys } from '../core/keys.js';
import { MusterError } from '../errors.js';
import type { Ports } from '../ports/index.js';
import type { RecordKey } from '../ports/storage.js';
import type { Principal } from './api-keys.js';

/** Counters are whole numbers, and a millisecond is too coarse for a high limit. */
const MINUTE_US = 60_000_000;
/** A higher limit is shared evenly between several buckets, so that none is a hot key. */
const MOST_A_BUCKET = 15_000;

export class RateLimited extends MusterError {
  constructor(
    message: string,
    readonly retryAfterSeconds: number,
  ) {
    super('rate_limited', message, { retryable: true });
  }
}

/** Counts a request against its key's limit, and then its project's, so that a key which is over its own uses up no other. */
export async function countRequestOf(
  ports: Pick<Ports, 'records' | 'clock'>,
  { project, id, requests_per_minute }: Principal,
  projectLimit: number | undefined,
): Promise<void> {
  if (requests_per_minute !== null)
    await countRequest(ports, keys.rateLimit(project, id), requests_per_minute, 'This key');
  if (projectLimit !== undefined)
    await countRequest(ports, keys.rateLimit(project, 'all'), projectLimit, 'This project');
}

/** Counts one request, or throws `RateLimited`. `holder` begins the message, as in `This key`. */
export async function countRequest(
  { records, clock }: Pick<Ports, 'records' | 'clock'>,
  first: RecordKey,
  perMinute: number,
  holder: string,
): Promise<void> {
  const buckets = Math.ceil(perMinute / MOST_A_BUCKET);
  const bucket = buckets === 1 ? first : { ...first, partition: `${first.partition}#${randomInt(buckets)}` };
  const costUs = Math.floor((MINUTE_US * buckets) / perMinute);
  for (;;) {
    const { full_at_us: fullAtUs = 0 } = await records.counters(bucket);
    const nowUs = clock.now() * 1_000;
    const nextUs = Math.max(fullAtUs, nowUs) + costUs;
    if (nextUs > nowUs + MINUTE_US) {
      const seconds = Math.ceil((nextUs - nowUs - MINUTE_US) / 1_000_000);
      throw new RateLimited(
        `${holder} may make ${perMinute} requests a minute. Try again in ${seconds} s.`,
        seconds,
      );
    }
    // Only one of several requests may bring an idle bucket up to the present. The others look again.
    const ceiling = fullAtUs < nowUs ? nextUs : nowUs + MINUTE_US;
    if (await records.add(bucket, { full_at_us: nextUs - fullAtUs }, { full_at_us: ceiling })) return;
  }
}
