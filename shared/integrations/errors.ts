/** A user's adapter brings its own copy of these classes, so they are told by name, and not by `instanceof`. */

export interface AdapterErrorOptions {
  /** What a person should do about it. */
  readonly remedy?: string | undefined;
  /** Whether it may go away by itself. Default: false. */
  readonly retryable?: boolean | undefined;
  readonly cause?: unknown;
}

/** A fault that an adapter can explain. Any other error counts as one that may go away by itself. */
export class AdapterError extends Error {
  override readonly name = 'AdapterError';
  readonly remedy: string | undefined;
  readonly retryable: boolean;

  constructor(message: string, { remedy, retryable = false, cause }: AdapterErrorOptions = {}) {
    super(message, { cause });
    this.remedy = remedy;
    this.retryable = retryable;
  }
}

/** A wait too long to sit through. A publish gives up its worker, and begins again at that time. */
export class Pause extends Error {
  override readonly name = 'Pause';

  constructor(
    message: string,
    readonly untilMs: number,
  ) {
    super(message);
  }
}

const MAX_CAUSES = 10;

/** An SDK wraps what its `fetch` throws, so the causes are searched too. */
export function faultIn(error: unknown): AdapterError | Pause | undefined {
  const chain: Error[] = [];
  for (let link = error; link instanceof Error && chain.length < MAX_CAUSES; link = link.cause)
    chain.push(link);
  const named = (wanted: string): Error | undefined => chain.find(({ name }) => name === wanted);
  return (named('Pause') ?? named('AdapterError')) as AdapterError | Pause | undefined;
}

export function withRemedy(fault: AdapterError | Pause): string {
  return 'remedy' in fault && fault.remedy ? `${fault.message} ${fault.remedy}` : fault.message;
}
