/** Reads all of a database's rows, and changes many at once. */
import { isDeepStrictEqual } from 'node:util';
import {
  isFullPage,
  iterateAllDataSourceRows,
  type Client,
  type PageObjectResponse,
  type UpdatePageParameters,
} from '@notionhq/client';
import { messageOf } from '../../errors.js';
import { AdapterError } from '../adapter.js';
import { statusOf } from './client.js';
import { NOTION_LIMITS } from './limits.js';
import type { Place } from './places.js';
import { valueOf, type Values } from './properties.js';

export type Filter = Readonly<Record<string, unknown>>;

export interface Change {
  readonly id: string;
  /** In the form that Notion takes. */
  readonly properties: object;
}

const MAX_ROWS = 50_000;
const MAX_FAILURES_TOLD = 20;

/** Oldest first. One query stops at 10,000 rows, so the SDK goes on with another from the last one's time. */
export async function* rowsOf(
  notion: Client,
  { id }: Place,
  filter?: Filter,
): AsyncGenerator<PageObjectResponse> {
  const query = { data_source_id: id, page_size: NOTION_LIMITS.items, filter };
  let count = 0;
  for await (const row of iterateAllDataSourceRows(
    notion,
    query as Parameters<typeof iterateAllDataSourceRows>[1],
  )) {
    if (++count > MAX_ROWS)
      throw new AdapterError(`Over ${MAX_ROWS} rows match.`, { remedy: 'Give a narrower filter.' });
    if (isFullPage(row)) yield row;
  }
}

/** A row comes with only the first 25 pages of a relation. */
async function relationsOf(notion: Client, page_id: string, property_id: string): Promise<string[]> {
  const ids: string[] = [];
  let start_cursor: string | undefined;
  do {
    const page = await notion.pages.properties.retrieve({ page_id, property_id, start_cursor });
    if (page.object !== 'list') break;
    for (const item of page.results) if (item.type === 'relation') ids.push(item.relation.id);
    start_cursor = page.next_cursor ?? undefined;
  } while (start_cursor);
  return ids;
}

export async function valuesIn(
  notion: Client,
  row: PageObjectResponse,
  names: readonly string[],
): Promise<Record<string, unknown>> {
  const values: [string, unknown][] = [];
  for (const [name, property] of Object.entries(row.properties)) {
    if (!names.includes(name)) continue;
    const isCut = property.type === 'relation' && Reflect.get(property, 'has_more') === true;
    values.push([name, isCut ? await relationsOf(notion, row.id, property.id) : valueOf(property)]);
  }
  return Object.fromEntries(values);
}

export async function holds(notion: Client, row: PageObjectResponse, values: Values): Promise<boolean> {
  return isDeepStrictEqual(await valuesIn(notion, row, Object.keys(values)), { ...values });
}

/**
 * Notion changes one row a request. A row that it refuses stops no other, and any other fault stops the rest.
 * Either way the answer says what was done, since part of it cannot be taken back.
 */
export async function applyChanges(notion: Client, changes: readonly Change[]): Promise<string> {
  const refused: string[] = [];
  let [updated, stop] = [0, ''];
  for (const [index, { id, properties }] of changes.entries()) {
    try {
      await notion.pages.update({ page_id: id, properties } as UpdatePageParameters);
      updated++;
    } catch (error) {
      if (statusOf(error) === 400 || statusOf(error) === 404) {
        refused.push(`${id} was refused: ${messageOf(error)}`);
        continue;
      }
      stop = `Stopped at ${id}, which may or may not have changed: ${messageOf(error)} The ${changes.length - index - 1} after it were not tried. The same call is safe to make again.`;
      break;
    }
  }
  const untold =
    refused.length > MAX_FAILURES_TOLD ? `${refused.length - MAX_FAILURES_TOLD} more were refused.` : '';
  return [
    `Updated ${updated} of ${changes.length} rows.`,
    ...refused.slice(0, MAX_FAILURES_TOLD),
    untold,
    stop,
  ]
    .filter(Boolean)
    .join('\n');
}
