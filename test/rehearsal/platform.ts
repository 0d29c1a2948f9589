import type { Sns } from '../delivery/support/sns.js';
import type { Meter } from './cost/meter.js';
import type { Emulator } from './emulator.js';
import type { Authorizer } from './iam/authorizer.js';
import type { Chains } from './lambda/chains.js';
import type { LambdaService } from './lambda/service.js';
import type { Observer } from './observer.js';
import type { Stack } from './stack/stack.js';

/** How a journey bends the platform. */
export interface Disturbances {
  /** DynamoDB refuses to put any item that holds this text. Empty, it refuses none. */
  refusedText: string;
  /** A message that failed comes back at once, and none is delayed for more than a second. */
  isHurried: boolean;
  /** How far ahead S3's clock is when it judges a presigned URL. */
  s3ClockAheadMs: number;
}

export const CALM: Readonly<Disturbances> = { refusedText: '', isHurried: false, s3ClockAheadMs: 0 };

/** What the proxy and the triggers of one deployment share. */
export interface Platform {
  readonly stack: Stack;
  readonly emulator: Emulator;
  readonly sns: Sns;
  readonly iam: Authorizer;
  readonly lambda: LambdaService;
  readonly chains: Chains;
  readonly observer: Observer;
  readonly meter: Meter;
  readonly disturbances: Disturbances;
  /** Aborts when the deployment is taken down. */
  readonly signal: AbortSignal;
}
