/** Writes one page, whole and in order, however often it is cut off and begun again. */
import type { BlockObjectRequest, BlockObjectResponse, Client, UpdatePageParameters } from '@notionhq/client';
import { sha256 } from '../../hash.js';
import { AdapterError } from '../adapter.js';
import { batchesOf, type Batch, type Path } from './batches.js';
import { requestOf, type Block } from './blocks.js';
import { bytesOf } from './limits.js';
import { childrenOf, createPage, pagesMarked, titleColumnOf, type PageRef, type Place } from './places.js';
import { richTextOf } from './rich-text.js';
import { writeOnce, type Durable } from './write-once.js';

/** For the parent's id, and the keys around the properties and the children. */
const FRAME_BYTES = 200;

export interface PageContent {
  readonly title: string;
  /** In the form that Notion takes. */
  readonly properties: object;
  readonly blocks: readonly Block[];
}

/** What has been appended to one parent. */
interface Family {
  readonly id: string;
  /** How many children it was made with. Their ids are not known. */
  readonly firstOffset: number;
  readonly appended: string[];
  mayHaveCopies: boolean;
}

interface Piece {
  readonly text?: { readonly content: string };
}

function signatureOf(type: string, content: object): string {
  const { rich_text = [], cells = [] } = content as { rich_text?: Piece[]; cells?: Piece[][] };
  return `${type}:${[...rich_text, ...cells.flat()].map(({ text }) => text?.content).join('')}`;
}

/** The ids of the first run of `children` that reads as `blocks` do. */
function runOf(blocks: readonly Block[], children: readonly BlockObjectResponse[]): string[] | undefined {
  const wanted = blocks.map(({ type, content }) => signatureOf(type, content));
  const found = children.map((child) => signatureOf(child.type, Reflect.get(child, child.type) as object));
  const start = found.findIndex((_, at) =>
    wanted.every((signature, index) => signature === found[at + index]),
  );
  return start < 0 ? undefined : children.slice(start, start + wanted.length).map(({ id }) => id);
}

class Appender {
  readonly #ids = new Map<string, string>();
  readonly #families = new Map<string, Family>();

  constructor(
    private readonly notion: Client,
    private readonly durable: Durable,
    private readonly page: PageRef,
  ) {
    this.#ids.set('', page.id);
  }

  async append(name: string, { parent, offset, blocks }: Batch): Promise<void> {
    const id = await this.#idOf(parent);
    const family = this.#families.get(id) ?? { id, firstOffset: offset, appended: [], mayHaveCopies: false };
    this.#families.set(id, family);
    const { value: ids, mayBeDoubled } = await writeOnce(this.durable, name, {
      send: async () => {
        const children = blocks.map(requestOf) as BlockObjectRequest[];
        const { results } = await this.notion.blocks.children.append({ block_id: id, children });
        return results.map((block) => block.id);
      },
      find: async () => {
        const children = await this.#ownChildrenOf(id);
        const last = children.findIndex((child) => child.id === family.appended.at(-1));
        return runOf(blocks, children.slice(last < 0 ? offset : last + 1));
      },
    });
    this.#remember(parent, offset, ids);
    family.appended.push(...ids);
    family.mayHaveCopies ||= mayBeDoubled;
  }

  /** Removes what a write that was given up on brought after all. What a person has touched stays. */
  async removeCopies(): Promise<void> {
    for (const { id, firstOffset, appended, mayHaveCopies } of this.#families.values()) {
      if (!mayHaveCopies) continue;
      await this.durable.step(`remove copies under ${id}`, async () => {
        const known = new Set(appended);
        for (const child of (await this.#ownChildrenOf(id)).slice(firstOffset)) {
          if (!known.has(child.id) && child.last_edited_by.id === child.created_by.id)
            await this.notion.blocks.delete({ block_id: child.id });
        }
        return null;
      });
    }
  }

  async #idOf(path: Path): Promise<string> {
    // Making a page does not give the ids of its first blocks.
    if (!this.#ids.has(path.join()) && path.length === 1) {
      const count = this.#families.get(this.page.id)?.firstOffset;
      const ids = await this.durable.step('list the first blocks', async () =>
        (await this.#ownChildrenOf(this.page.id, count)).map((child) => child.id),
      );
      this.#remember([], 0, ids);
    }
    const id = this.#ids.get(path.join());
    if (id === undefined)
      throw new AdapterError(`Blocks were removed from ${this.page.url} while it was written.`);
    return id;
  }

  #remember(parent: Path, offset: number, ids: readonly string[]): void {
    for (const [index, id] of ids.entries()) this.#ids.set([...parent, offset + index].join(), id);
  }

  #ownChildrenOf(id: string, limit?: number): Promise<BlockObjectResponse[]> {
    const { author } = this.page;
    return childrenOf(this.notion, id, {
      limit,
      keep: ({ created_by }) => author === null || created_by.id === author,
    });
  }
}

/**
 * Until its last block is in, the page's title ends in a mark made from `key`. That tells a reader that the
 * page is not whole, and tells a later try that this page is its own.
 */
export async function writePage(
  notion: Client,
  durable: Durable & { readonly key: string },
  place: Place,
  { title, properties, blocks }: PageContent,
): Promise<PageRef> {
  const mark = `(unfinished, ${sha256(durable.key).slice(0, 12)})`;
  const titled = (text: string): object => ({ [titleColumnOf(place)]: { title: richTextOf([{ text }]) } });
  const atFirst = { ...properties, ...titled(`${title} ${mark}`) };
  const [first, ...others] = batchesOf(blocks, bytesOf(atFirst) + FRAME_BYTES);

  const { value: page, mayBeDoubled } = await writeOnce(durable, 'make the page', {
    send: () =>
      createPage(notion, place, { properties: atFirst, children: first?.blocks.map(requestOf) ?? [] }),
    find: async () => (await pagesMarked(notion, place, mark))[0],
  });
  const appender = new Appender(notion, durable, page);
  for (const [index, batch] of others.entries()) await appender.append(`append ${index + 1}`, batch);
  await appender.removeCopies();

  await durable.step('finish', async () => {
    for (const { id } of mayBeDoubled ? await pagesMarked(notion, place, mark) : [])
      if (id !== page.id) await notion.pages.update({ page_id: id, in_trash: true });
    await notion.pages.update({ page_id: page.id, properties: titled(title) } as UpdatePageParameters);
    return null;
  });
  return page;
}
