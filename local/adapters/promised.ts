/** The local adapters are synchronous and the ports are not. This turns a throw into a rejection. */
export function promised<Args extends unknown[], Result>(
  operation: (...args: Args) => Result,
): (...args: Args) => Promise<Result> {
  return (...args) => new Promise((resolve) => resolve(operation(...args)));
}
