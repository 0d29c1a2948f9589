/** The pages, blocks and databases behind the loopback Notion. */
import { randomUUID } from 'node:crypto';
import { checkBlocks, checkText, need, Refusal } from './rules.js';

export const BOT = { object: 'user', id: 'the-bot', name: 'Muster' };
const PLAIN = { bold: false, italic: false, code: false, color: 'default' };

interface Node {
  id: string;
  type: string;
  content: any;
  children: Node[];
  parent?: Node;
  author: string;
  created_time: string;
  in_trash: boolean;
}

const returned = (pieces: any[]) =>
  pieces.map((piece) => ({
    ...piece,
    annotations: { ...PLAIN, ...piece.annotations },
    plain_text: piece.text.content,
    href: piece.text.link?.url ?? null,
  }));
export const plain = (pieces: any[] = []): string => pieces.map(({ text }) => text.content).join('');
export const text = (content: string) => [{ type: 'text', text: { content } }];

function paged(items: any[], { start_cursor, page_size = 100 }: any) {
  need(page_size <= 100, 'page_size is too large');
  const start = Number(start_cursor?.slice(3) ?? 0);
  const end = start + Number(page_size);
  const has_more = end < items.length;
  return {
    object: 'list',
    results: items.slice(start, end),
    has_more,
    next_cursor: has_more ? `at-${end}` : null,
  };
}

export class Workspace {
  /** How many rows one query can reach. */
  queryLimit = 10_000;
  readonly #nodes = new Map<string, Node>();

  #add(type: string, content: any, parent?: Node, author = BOT.id): Node {
    const created_time = new Date(Date.UTC(2027, 0, 1, 0, Math.floor(this.#nodes.size / 7))).toISOString();
    const node = {
      id: randomUUID(),
      type,
      content,
      children: [],
      parent,
      author,
      created_time,
      in_trash: false,
    };
    this.#nodes.set(node.id, node);
    parent?.children.push(node);
    return node;
  }

  node(id: string, type?: string): Node {
    const node = this.#nodes.get(id);
    if (!node || (type && node.type !== type))
      throw new Refusal(404, 'object_not_found', `Could not find ${id}.`);
    return node;
  }

  live = (id: string): Node[] => this.node(id).children.filter(({ in_trash }) => !in_trash);
  addPage = (): string => this.#add('page', { title: { type: 'title', title: [] } }).id;
  titleOf = ({ content }: Node): string =>
    plain(Object.values<any>(content).find(({ title }) => title)?.title);

  addDatabase(schema: Record<string, string>): { id: string; source: string } {
    const status = { options: [{ name: 'Open' }, { name: 'Done' }] };
    const columns = Object.entries(schema).map(([name, type]) => [
      name,
      { id: name, name, type, [type]: type === 'status' ? status : {} },
    ]);
    const database = this.#add('database', {});
    return { id: database.id, source: this.#add('data_source', Object.fromEntries(columns), database).id };
  }

  /** The page's blocks as indented lines. */
  outline(id: string, indent = ''): string[] {
    return this.live(id).flatMap(({ id: child, type, content }) => [
      `${indent}${type} ${content.cells?.map(plain).join('|') ?? plain(content.rich_text)}`.trimEnd(),
      ...this.outline(child, `${indent} `),
    ]);
  }

  append(id: string, blocks: any[], author = BOT.id) {
    const parent = this.node(id);
    need(!parent.in_trash, 'the block is archived');
    checkBlocks(blocks, parent.content.table_width);
    const add = (block: any, under: Node): Node => {
      const type = block.type ?? Object.keys(block)[0];
      const { children = [], ...content } = block[type];
      const node = this.#add(type, content, under, author);
      for (const child of children) add(child, node);
      return node;
    };
    return { object: 'list', results: blocks.map((block) => this.#block(add(block, parent))) };
  }

  #block(node: Node) {
    const { id, content, author, children } = node;
    const type = node.type === 'page' ? 'child_page' : node.type;
    const own = {
      ...content,
      rich_text: content.rich_text && returned(content.rich_text),
      cells: content.cells?.map(returned),
    };
    const by = { created_by: { id: author }, last_edited_by: { id: author } };
    return {
      object: 'block',
      id,
      type,
      [type]: type === 'child_page' ? { title: this.titleOf(node) } : own,
      has_children: children.length > 0,
      ...by,
    };
  }

  children = (id: string, query: object) =>
    paged(
      this.live(id).map((node) => this.#block(node)),
      query,
    );

  changeBlock(id: string, change: any) {
    const node = this.node(id);
    need(!node.in_trash, 'the block is archived');
    if (change) checkText((node.content = change[node.type]).rich_text);
    else node.in_trash = true;
    return this.#block(node);
  }

  #checked(parent: Node | undefined, properties: any = {}) {
    const schema = parent?.type === 'data_source' ? parent.content : { title: { type: 'title' } };
    const entries = Object.entries<any>(properties).map(([name, value]) => {
      const type = schema[name]?.type;
      need(type && type in value, `${name} is not a property of that type`);
      if (type === 'title' || type === 'rich_text') checkText(value[type]);
      return [name, { id: name, type, ...value }];
    });
    return Object.fromEntries(entries);
  }

  createPage({ parent, properties, children = [] }: any) {
    const under = parent.page_id
      ? this.node(parent.page_id, 'page')
      : this.node(parent.data_source_id, 'data_source');
    checkBlocks(children);
    const { id } = this.#add('page', this.#checked(under, properties), under);
    this.append(id, children);
    return this.page(id);
  }

  changePage(id: string, { properties, in_trash = false }: any) {
    const node = this.node(id, 'page');
    need(!node.in_trash, 'the page is archived');
    Object.assign(node.content, this.#checked(node.parent, properties));
    node.in_trash = in_trash;
    return this.page(id);
  }

  page(id: string) {
    const { content, created_time, in_trash } = this.node(id, 'page');
    const shown = Object.entries<any>(content).map(([name, value]) => {
      const { type, relation } = value;
      if (relation)
        return [name, { ...value, relation: relation.slice(0, 25), has_more: relation.length > 25 }];
      return [
        name,
        type === 'title' || type === 'rich_text' ? { ...value, [type]: returned(value[type]) } : value,
      ];
    });
    const url = `https://www.notion.so/${id.replaceAll('-', '')}`;
    return {
      object: 'page',
      id,
      url,
      created_time,
      in_trash,
      created_by: BOT,
      properties: Object.fromEntries(shown),
    };
  }

  relation = (id: string, name: string, query: object) =>
    paged(
      this.node(id).content[name].relation.map((relation: object) => ({ type: 'relation', relation })),
      query,
    );

  database = (id: string) => ({
    object: 'database',
    id,
    title: [],
    data_sources: this.node(id, 'database').children.map((source) => ({ id: source.id, name: 'Rows' })),
  });

  source = (id: string) => ({
    object: 'data_source',
    id,
    title: [],
    in_trash: false,
    properties: this.node(id, 'data_source').content,
  });

  search = ({ query }: any) =>
    paged(
      [...this.#nodes.values()]
        .filter((node) => node.type === 'page' && this.titleOf(node).includes(query))
        .map(({ id }) => this.page(id)),
      {},
    );

  query(id: string, { filter = { and: [] }, ...paging }: any) {
    const matches = (row: Node, { and, created_time, title, status, property }: any): boolean => {
      if (and) return and.every((part: object) => matches(row, part));
      if (created_time) return row.created_time >= created_time.on_or_after;
      need(title ?? status, 'this server does not know that filter');
      return title
        ? this.titleOf(row).includes(title.contains)
        : row.content[property]?.status?.name === status.equals;
    };
    const rows = this.live(id).filter((row) => matches(row, filter));
    const page = paged(rows.slice(0, this.queryLimit), paging);
    const request_status = { type: rows.length > this.queryLimit ? 'incomplete' : 'complete' };
    return { ...page, results: page.results.map((row) => this.page(row.id)), request_status };
  }
}
