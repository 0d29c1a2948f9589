import { describe, expect, it } from 'vitest';
import { connected } from './support/publishing.js';
import { text } from './support/workspace.js';

describe("the agent's tools", () => {
  async function withRows(count: number) {
    const world = await connected();
    const { id: database, source } = world.workspace.addDatabase({
      Name: 'title',
      State: 'status',
      Size: 'number',
      Links: 'relation',
    });
    const rowOf = (n: number) => ({ Name: { title: text(`Row ${n}`) }, State: { status: { name: 'Open' } } });
    const ids = Array.from(
      { length: count },
      (_, n) => world.workspace.createPage({ parent: { data_source_id: source }, properties: rowOf(n) }).id,
    );
    return { ...world, database, ids };
  }

  it('read every row, past the limit of one query, and all of a long relation', async () => {
    const { tool, workspace, database, ids } = await withRows(450);
    workspace.queryLimit = 220;
    await tool('update_rows', { database, rows: [{ id: ids[0], values: { Links: ids.slice(0, 30) } }] });

    const heads: any[] = [];
    const rows: any[] = [];
    for (let offset = 0; offset !== null; offset = heads.at(-1).next_offset) {
      const [head, ...rest] = (await tool('read_database', { database, offset }))
        .split('\n')
        .map((line) => JSON.parse(line));
      heads.push(head);
      rows.push(...rest);
    }

    expect([heads.length, heads[0].total]).toEqual([2, 450]);
    expect(rows.map(({ id }) => id)).toEqual(ids);
    expect(rows[0].values).toEqual({ Name: 'Row 0', State: 'Open', Links: ids.slice(0, 30) });
    expect(await tool('search', { title: 'Row 449' })).toContain(ids[449]);
  });

  it('update every row that matches, through a conflict, and say where they stopped', async () => {
    const { tool, notion, workspace, database, ids } = await withRows(120);
    const closing = {
      database,
      filter: { property: 'State', status: { equals: 'Open' } },
      values: { State: 'Done' },
    };
    let updates = 0;
    notion.fault = ({ route }) =>
      route === 'PATCH pages/ID' ? { 2: { status: 409 }, 12: { status: 403 } }[++updates] : undefined;

    expect(await tool('update_matching', closing)).toContain(
      `Updated 10 of 120 rows.\nStopped at ${ids[10]}`,
    );
    expect(await tool('update_matching', closing)).toContain('Updated 110 of 110 rows.');
    expect(ids.filter((id) => workspace.node(id).content.State.status.name !== 'Done')).toEqual([]);
  });

  it('change nothing if one value is wrong or secret, or one row lies elsewhere', async () => {
    const { tool, notion, database, ids } = await withRows(2);
    const update = (values: object, id = ids[1]) =>
      tool('update_rows', {
        database,
        rows: [
          { id: ids[0], values: { Size: 1 } },
          { id, values },
        ],
      });

    await expect(update({ Size: 'big' })).rejects.toThrow('"Size" takes a number');
    await expect(update({ Sise: 2 })).rejects.toThrow('no property "Sise"; use one of Name, State, Size');
    await expect(update({ Name: `ghp_${'a1B2'.repeat(9)}` })).rejects.toThrow('holds a secret');
    await expect(update({ Name: 'Mine' }, notion.parent)).rejects.toThrow('not rows of it');
    expect(notion.seen.filter(({ route }) => route.startsWith('PATCH'))).toEqual([]);
  });
});
