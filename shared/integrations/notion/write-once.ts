/** Notion has no idempotency keys. So a write whose answer was lost is looked for before it is sent again. */
import type { Connection, Publication } from '../adapter.js';
import { faultIn } from '../errors.js';
import { isRefusal } from './client.js';

/** Time for a write that is still on its way to show. */
export const SETTLE_MS = 1_000;
const FAILURES_IN_A_ROW = 4;

export type Durable = Pick<Publication, 'step'> & Pick<Connection, 'sleep'>;

export interface Write<Value> {
  readonly send: () => Promise<Value>;
  /** What `send` would have given, if it took effect. */
  readonly find: () => Promise<Value | undefined>;
}

export interface Written<Value> {
  readonly value: Value;
  /** An earlier try was not seen to take effect, but may yet do so. */
  readonly mayBeDoubled: boolean;
}

type Outcome<Value> = { readonly value: Value } | 'refused' | 'unseen';

/** Each try is a step of its own that sends at most once, so how many were in doubt survives a crash. */
export async function writeOnce<Value>(
  { step, sleep }: Durable,
  name: string,
  { send, find }: Write<Value>,
): Promise<Written<Value>> {
  const failures: unknown[] = [];
  async function attempt(mayHaveRun: boolean): Promise<Outcome<Value>> {
    try {
      if (!mayHaveRun) return { value: await send() };
    } catch (error) {
      failures.push(error);
      if (isRefusal(error) || faultIn(error)?.name === 'Pause') return 'refused';
    }
    await sleep(SETTLE_MS * 2 ** Math.max(0, failures.length - 1));
    const value = await find();
    return value === undefined ? 'unseen' : { value };
  }

  let mayBeDoubled = false;
  for (let tries = 1; ; tries++) {
    const before = failures.length;
    const outcome = await step(`${name}, try ${tries}`, ({ mayHaveRun }) => attempt(mayHaveRun));
    if (typeof outcome === 'object') return { value: outcome.value, mayBeDoubled };
    const failedNow = failures.length > before;
    if (failedNow && (outcome === 'refused' || failures.length === FAILURES_IN_A_ROW)) throw failures.at(-1);
    mayBeDoubled ||= outcome === 'unseen';
  }
}
