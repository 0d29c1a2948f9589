/** Does the work for each item, at most `limit` at once. After a failure it begins no more, and throws once all have ended. */
export async function forEachAtOnce<Item>(
  items: Iterable<Item>,
  limit: number,
  work: (item: Item) => Promise<unknown>,
): Promise<void> {
  // The workers share one generator, so the first to leave its loop ends it for all.
  const waiting = (function* () {
    yield* items;
  })();
  const workers = Array.from({ length: limit }, async () => {
    for (const item of waiting) await work(item);
  });
  await allOf(workers);
}

/** Throws only once all have ended. Lambda freezes whatever is still running when a handler returns. */
export async function allOf(running: readonly Promise<unknown>[]): Promise<void> {
  await Promise.allSettled(running);
  await Promise.all(running);
}
