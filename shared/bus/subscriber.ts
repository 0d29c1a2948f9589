import { allOf } from '../concurrency.js';
import { MusterError } from '../errors.js';
import { SUBSCRIBERS, type SubscriberName } from '../topology.js';
import type { Envelope } from './envelope.js';

/**
 * Gets each envelope at least once and in any order, perhaps beside a copy of itself. If it throws, the
 * envelope comes again. The signal aborts when its function's time is nearly up, or the server is stopping.
 */
export type Subscriber = (envelope: Envelope, signal: AbortSignal) => Promise<void>;

export interface Reaction {
  readonly types: readonly string[];
  readonly react: Subscriber;
}

/** Runs the reactions to an event side by side. One that fails stops no other, but all are then run again. */
export function subscriberOf(name: SubscriberName, reactions: readonly Reaction[]): Subscriber {
  const unheard = reactions
    .flatMap(({ types }) => types)
    .filter((type) => !SUBSCRIBERS[name].types.includes(type));
  if (unheard.length > 0) {
    throw new MusterError(
      'bad_settings',
      `The ${name} reacts to ${unheard.join(', ')}, which it is never sent. Subscribe it in shared/topology.ts.`,
    );
  }
  return async (envelope, signal) => {
    const running = reactions
      .filter(({ types }) => types.includes(envelope.type))
      .map(async ({ react }) => react(envelope, signal));
    await allOf(running);
  };
}
