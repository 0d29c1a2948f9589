/** How Muster configures the SDK's clients, whose requests by default never time out. */

export interface ClientConfig {
  readonly maxAttempts: number;
  readonly requestHandler: {
    readonly connectionTimeout: number;
    readonly requestTimeout: number;
    readonly socketTimeout: number;
    readonly throwOnRequestTimeout: true;
  };
}

export interface ClientOptions {
  /** Default: short enough for a second attempt within the orchestrator's own timeout. */
  readonly timeoutMs?: number;
  /** Default: 5. */
  readonly maxAttempts?: number;
}

export function clientConfig({ timeoutMs = 3000, maxAttempts = 5 }: ClientOptions = {}): ClientConfig {
  return {
    maxAttempts,
    requestHandler: {
      // The wait for a free socket counts towards this too.
      connectionTimeout: Math.min(timeoutMs, 10_000),
      requestTimeout: timeoutMs,
      // The request timeout ends with the response's headers. This one covers a body that stalls.
      socketTimeout: timeoutMs,
      // Without this, the SDK only logs a warning and goes on waiting.
      throwOnRequestTimeout: true,
    },
  };
}
