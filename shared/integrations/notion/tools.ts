/** What the `notion` agent can do in a workspace. Pages are made by the publisher alone, after the gate. */
import type { Client } from '@notionhq/client';
import { createScanner } from '../../gate/secrets.js';
import { AdapterError, defineTool, z, type AdapterTool, type Connection } from '../adapter.js';
import { clientOf, explaining } from './client.js';
import { requireDatabase, titleOf } from './places.js';
import { propertiesOf, requireColumn, valuesSchema, type Values } from './properties.js';
import { startOf } from './rich-text.js';
import { applyChanges, holds, rowsOf, valuesIn, type Change } from './rows.js';
import { idSchema } from './settings.js';

/** Less than the length at which a tool's result is cut in the middle. */
const MAX_RESULT_CHARACTERS = 30_000;
const MAX_CHANGES = 500;
const MAX_FOUND = 25;

const database = idSchema.describe("The database's id or address.");
const filter = z
  .record(z.string(), z.unknown())
  .describe('A filter of Notion\'s API, such as {"property": "Status", "status": {"equals": "Done"}}.');
const offset = z.int().min(0).default(0).describe("The last answer's next_offset, to read on.");
const values = valuesSchema
  .refine((given) => Object.keys(given).length > 0, 'give at least one property')
  .describe('New values by property name. A date is 2027-01-04, and null clears a value.');

const withNotion = (connection: Connection, work: (notion: Client) => Promise<string>): Promise<string> =>
  explaining(() => work(clientOf(connection)));

/** The gate's own scan, since these values do not pass through it. */
async function refuseSecrets(rows: readonly Values[]): Promise<void> {
  const bytes = Buffer.from(rows.flatMap((row) => Object.values(row).flat()).join('\n'));
  const [leak] = await (await createScanner())({ path: 'values.txt', bytes, executable: false });
  if (leak) throw new AdapterError(`Nothing was changed, since a value holds a secret (${leak.kind}).`);
}

const search = defineTool({
  name: 'search',
  description: 'Finds pages and databases in Notion by their titles.',
  parameters: z.strictObject({ title: z.string().max(200) }),
  effect: 'reads',
  run: ({ title }, connection) =>
    withNotion(connection, async (notion) => {
      const { results, has_more } = await notion.search({ query: title, page_size: MAX_FOUND });
      const kindOf = (object: string): string => (object === 'page' ? 'page' : 'database');
      const found = results.map((item) => ({ id: item.id, kind: kindOf(item.object), title: titleOf(item) }));
      return JSON.stringify({ found, more: has_more });
    }),
});

const readPage = defineTool({
  name: 'read_page',
  description: 'Reads a Notion page, such as a template, as Markdown.',
  parameters: z.strictObject({ page: idSchema.describe("The page's id or address."), offset }),
  effect: 'reads',
  run: ({ page, offset: start }, connection) =>
    withNotion(connection, async (notion) => {
      const { markdown, truncated } = await notion.pages.retrieveMarkdown({ page_id: page });
      const text = startOf(markdown.slice(start), MAX_RESULT_CHARACTERS);
      const end = start + text.length;
      if (end < markdown.length) return `${text}\n[next_offset: ${end}]`;
      return truncated ? `${text}\n[Notion left out the rest of this page.]` : text;
    }),
});

const readDatabase = defineTool({
  name: 'read_database',
  description:
    "Gives a Notion database's properties, how many rows match, and those rows, oldest first, one a line.",
  parameters: z.strictObject({
    database,
    filter: filter.optional(),
    properties: z.array(z.string()).optional().describe('The only properties to show. Default: all.'),
    offset,
  }),
  effect: 'reads',
  run: (asked, connection) =>
    withNotion(connection, async (notion) => {
      const place = await requireDatabase(notion, asked.database);
      const columns = asked.properties?.map((name) => requireColumn(place, name)) ?? place.columns;
      const names = columns.map(({ name }) => name);
      const isFirst = asked.offset === 0;
      const schema = isFirst
        ? columns.map(({ name, type, choices }) => ({ name, type, choices }))
        : undefined;
      const lines: string[] = [];
      let [count, room] = [0, MAX_RESULT_CHARACTERS - JSON.stringify(schema ?? '').length];
      let next_offset: number | null = null;
      for await (const row of rowsOf(notion, place, asked.filter)) {
        if (count++ < asked.offset || next_offset !== null) continue;
        const line = JSON.stringify({ id: row.id, values: await valuesIn(notion, row, names) });
        if ((room -= line.length + 1) >= 0 || lines.length === 0) lines.push(line);
        else next_offset = count - 1;
        // Only the first answer reads on to count the rest.
        if (next_offset !== null && !isFirst) break;
      }
      return [
        JSON.stringify({ properties: schema, total: isFirst ? count : undefined, next_offset }),
        ...lines,
      ].join('\n');
    }),
});

const updateRows = defineTool({
  name: 'update_rows',
  description: 'Sets properties on rows of a Notion database, each row with values of its own.',
  parameters: z.strictObject({
    database,
    rows: z
      .array(z.strictObject({ id: idSchema, values }))
      .min(1)
      .max(MAX_CHANGES),
  }),
  effect: 'once',
  run: ({ database: id, rows }, connection) =>
    withNotion(connection, async (notion) => {
      await refuseSecrets(rows.map((row) => row.values));
      const place = await requireDatabase(notion, id);
      const changes = rows.map((row) => ({ id: row.id, properties: propertiesOf(place, row.values) }));
      // Notion would change any page by its id, whichever database a person was told of.
      const strangers = new Set(rows.map((row) => row.id));
      for await (const row of rowsOf(notion, place))
        if (strangers.delete(row.id) && strangers.size === 0) break;
      if (strangers.size > 0)
        throw new AdapterError(
          `Nothing was changed, since these are not rows of it: ${[...strangers].join(', ')}.`,
        );
      return applyChanges(notion, changes);
    }),
});

const updateMatching = defineTool({
  name: 'update_matching',
  description: 'Sets the same properties on every row of a Notion database that matches a filter.',
  parameters: z.strictObject({ database, filter, values }),
  effect: 'once',
  run: (asked, connection) =>
    withNotion(connection, async (notion) => {
      await refuseSecrets([asked.values]);
      const place = await requireDatabase(notion, asked.database);
      const properties = propertiesOf(place, asked.values);
      // All are read before any is changed, since a change can move a row out of the filter, and so shift the pages.
      const changes: Change[] = [];
      let settled = 0;
      for await (const row of rowsOf(notion, place, asked.filter)) {
        if (await holds(notion, row, asked.values)) settled++;
        else changes.push({ id: row.id, properties });
      }
      const left = changes.splice(MAX_CHANGES).length;
      const rest = left > 0 ? ` ${left} more match: make the same call again.` : '';
      return `${await applyChanges(notion, changes)}\n${settled} had these values already.${rest}`;
    }),
});

export const tools: readonly AdapterTool[] = [search, readPage, readDatabase, updateRows, updateMatching];
