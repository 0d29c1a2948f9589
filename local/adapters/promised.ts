/** The local adapters are synchronous and the ports are not. This turns a throw into a rejection. */
export function promised<Args extends unknown[], Result>(
  operation: (...args: Args) => Result,
): (...args: Args) => Promise<Result> {
  // eslint-disable-next-line @typescript-eslint/require-await -- It is async for the rejection alone.
  return async (...args) => operation(...args);
}
