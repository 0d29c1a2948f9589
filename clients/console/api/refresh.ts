/** How often to read again what took many requests to read. */
import type { Page } from '../../sdk/index.js';

export interface CountedPage<Item> extends Page<Item> {
  /** How many it took to fill. Default: 1. */
  readonly requests?: number;
}

/** A filter looks at only so many items in each request, so a page may be empty and not the last. */
export async function nextFilledPage<Item>(
  read: (cursor: string | undefined) => Promise<Page<Item>>,
  from: string | undefined,
): Promise<CountedPage<Item>> {
  for (let cursor = from, requests = 1; ; requests++) {
    const page = await read(cursor);
    if (page.items.length > 0 || page.next_cursor === null) return { ...page, requests };
    cursor = page.next_cursor;
  }
}

/** One, and one more for each request that only led to the next. */
export function weightOfPages(pages: readonly CountedPage<unknown>[]): number {
  return pages.reduce((weight, { requests = 1 }) => weight + requests - 1, 1);
}

/** A read of many requests waits as many intervals, so that it costs the deployment no more than any other. */
export function refreshing(
  everyMs: number | undefined,
  weight: number,
): { intervalMs: number | false; onFocus: boolean } {
  return { intervalMs: everyMs === undefined ? false : everyMs * Math.max(1, weight), onFocus: weight <= 1 };
}
