import { columns } from './format.js';
import { print, printJson, say } from './terminal.js';

const MAX_PAGE_ITEMS = 1_000;

export interface Layout<Item> {
  readonly headings: readonly string[];
  readonly rowOf: (item: Item) => readonly string[];
  readonly ifEmpty: string;
}

/** The first `limit` items, in as few pages as the API allows. */
export async function take<Item>(
  limit: number,
  iterate: (page: { limit: number }) => AsyncIterable<Item>,
): Promise<Item[]> {
  const items: Item[] = [];
  for await (const item of iterate({ limit: Math.min(limit, MAX_PAGE_ITEMS) })) {
    if (items.push(item) === limit) break;
  }
  return items;
}

export async function printList<Item>(
  { json }: { readonly json?: boolean },
  items: readonly Item[],
  { headings, rowOf, ifEmpty }: Layout<Item>,
): Promise<void> {
  if (json) await printJson(items);
  else if (items.length > 0) await print(columns([headings, ...items.map(rowOf)]).join('\n'));
  else say(ifEmpty);
}
