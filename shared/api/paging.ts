/** A cursor is the place that a store goes on from, encoded so that clients treat it as opaque. */
import type { Page as RowPage, PageQuery } from '../core/pages.js';
import type { Page } from './schemas/common.js';

export function pageQueryOf({ cursor, limit }: { cursor?: string | undefined; limit: number }): PageQuery {
  return { after: cursor ? Buffer.from(cursor, 'base64url').toString() : undefined, limit };
}

export function pageView<Item>({ items, next }: RowPage<Item>): Page<Item> {
  return { items, next_cursor: next && Buffer.from(next).toString('base64url') };
}
