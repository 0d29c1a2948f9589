/** The page or database that an id names, and the pages that lie in it. */
import {
  isFullBlock,
  isFullDatabase,
  isFullDataSource,
  isFullPage,
  iteratePaginatedAPI,
  type BlockObjectResponse,
  type Client,
  type CreatePageParameters,
  type DataSourceObjectResponse,
} from '@notionhq/client';
import { AdapterError } from '../adapter.js';
import { notShared, statusOf } from './client.js';
import { NOTION_LIMITS } from './limits.js';
import { plainTextOf } from './rich-text.js';

export interface Column {
  readonly name: string;
  readonly id: string;
  readonly type: string;
  /** Of a select, a multi-select or a status. */
  readonly choices?: readonly string[];
}

/** For a database, `id` is its data source's. A page has one column, its title. */
export interface Place {
  readonly kind: 'page' | 'database';
  readonly id: string;
  readonly columns: readonly Column[];
}

export interface PageRef {
  readonly id: string;
  readonly url: string;
  /** The user whom Notion records as the author of the connection's writes. */
  readonly author: string | null;
}

const PAGE_COLUMNS: readonly Column[] = [{ name: 'title', id: 'title', type: 'title' }];

/** Notion answers 400 for the id of another kind of object, and 404 for one that it may not show. */
async function ifFound<Found>(retrieving: Promise<Found>): Promise<Found | undefined> {
  return retrieving.catch((error: unknown) => {
    if (statusOf(error) === 404 || statusOf(error) === 400) return undefined;
    throw error;
  });
}

function requireLive({ id, in_trash }: { id: string; in_trash: boolean }): void {
  if (in_trash)
    throw new AdapterError(`${id} is in Notion's trash.`, { remedy: 'Restore it, or name another.' });
}

function columnOf(property: DataSourceObjectResponse['properties'][string]): Column {
  const { name, id, type } = property;
  const { options } = Reflect.get(property, type) as { options?: { name: string }[] };
  return { name, id, type, ...(options && { choices: options.map((option) => option.name) }) };
}

async function findDatabase(notion: Client, id: string): Promise<Place | undefined> {
  const database = await ifFound(notion.databases.retrieve({ database_id: id }));
  const sources = database && isFullDatabase(database) ? database.data_sources : [];
  if (sources.length > 1)
    throw new AdapterError(`The database ${id} has ${sources.length} data sources.`, {
      remedy: `Give the id of one: ${sources.map((source) => `${source.id} (${source.name})`).join(', ')}.`,
    });
  const source = await ifFound(notion.dataSources.retrieve({ data_source_id: sources[0]?.id ?? id }));
  if (!source || !isFullDataSource(source)) return undefined;
  requireLive(source);
  return { kind: 'database', id: source.id, columns: Object.values(source.properties).map(columnOf) };
}

export async function requireDatabase(notion: Client, id: string): Promise<Place> {
  const database = await findDatabase(notion, id);
  if (!database) throw notShared(`database ${id}`);
  return database;
}

export async function requirePlace(notion: Client, id: string): Promise<Place> {
  const page = await ifFound(notion.pages.retrieve({ page_id: id }));
  if (page && isFullPage(page)) requireLive(page);
  const place = page
    ? ({ kind: 'page', id, columns: PAGE_COLUMNS } as const)
    : await findDatabase(notion, id);
  if (!place) throw notShared(`page or database ${id}`);
  return place;
}

export const titleColumnOf = ({ columns }: Place): string =>
  columns.find(({ type }) => type === 'title')?.name ?? 'title';

/** The first `limit` of those to `keep`. Default: all of them. */
export async function childrenOf(
  notion: Client,
  block_id: string,
  { limit, keep = () => true }: { limit?: number; keep?: (child: BlockObjectResponse) => boolean } = {},
): Promise<BlockObjectResponse[]> {
  const children: BlockObjectResponse[] = [];
  const request = { block_id, page_size: NOTION_LIMITS.items };
  for await (const child of iteratePaginatedAPI(notion.blocks.children.list, request)) {
    if (isFullBlock(child) && keep(child)) children.push(child);
    if (children.length === limit) break;
  }
  return children;
}

const urlOf = (id: string): string => `https://www.notion.so/${id.replaceAll('-', '')}`;

export async function createPage(
  notion: Client,
  { kind, id }: Place,
  content: { readonly properties: object; readonly children: readonly object[] },
): Promise<PageRef> {
  const parent = kind === 'page' ? { page_id: id } : { data_source_id: id };
  const page = await notion.pages.create({ parent, ...content } as CreatePageParameters);
  return isFullPage(page)
    ? { id: page.id, url: page.url, author: page.created_by.id }
    : { id: page.id, url: urlOf(page.id), author: null };
}

/** Notion's search lags behind its writes, so this reads the place itself. */
export async function pagesMarked(notion: Client, place: Place, mark: string): Promise<PageRef[]> {
  if (place.kind === 'page') {
    return (await childrenOf(notion, place.id))
      .filter((child) => child.type === 'child_page' && child.child_page.title.includes(mark))
      .map(({ id, created_by }) => ({ id, url: urlOf(id), author: created_by.id }));
  }
  const filter = { property: titleColumnOf(place), title: { contains: mark } };
  const { results } = await notion.dataSources.query({ data_source_id: place.id, filter });
  return results.filter(isFullPage).map(({ id, url, created_by }) => ({ id, url, author: created_by.id }));
}

export function titleOf(object: object): string {
  const { title, properties = {} } = object as {
    title?: { plain_text: string }[];
    properties?: Record<string, { title?: { plain_text: string }[] }>;
  };
  return plainTextOf(title ?? Object.values(properties).find((value) => value.title)?.title ?? []);
}
