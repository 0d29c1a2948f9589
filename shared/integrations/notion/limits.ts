/** What Notion's API allows one request. */
export const NOTION_LIMITS = {
  /** The length of any array: of blocks, of pieces of text, of a row's cells, of a property's values. */
  items: 100,
  blocks: 1_000,
  /** A block, its children and theirs. */
  levels: 3,
  bytes: 500_000,
  /** In UTF-16 code units. */
  textLength: 2_000,
  urlLength: 2_000,
} as const;

/** Muster's own bound, so that a table and its first row fit one request beside a page's properties. */
export const MAX_BLOCK_BYTES = 200_000;

export const bytesOf = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));
