/** Brings one task's progress page up to date. */
import type { BlockObjectRequest, BlockObjectResponse, Client, UpdatePageParameters } from '@notionhq/client';
import { sha256 } from '../../hash.js';
import { childrenOf, createPage, pagesMarked, requirePlace, titleColumnOf } from './places.js';
import { STATUS_LABEL, type ProgressText } from './progress-text.js';
import { plainTextOf, richTextOf } from './rich-text.js';

/** What is known of the page. It is saved with the turn, whether or not the write ends well. */
export interface PageState {
  page?: { readonly id: string; readonly title_column: string };
  block_id?: string;
  /** Hashes of what the page is known to show. */
  title?: string;
  body?: string;
}

export interface Showing extends ProgressText {
  readonly parent: string;
  /** It is in the title of this task's page, and of no other. */
  readonly mark: string;
  /** An earlier turn may have made the page without learning its id. */
  readonly mayExist: boolean;
}

const isStatus = (block: BlockObjectResponse): boolean =>
  block.type === 'paragraph' && plainTextOf(block.paragraph.rich_text).startsWith(STATUS_LABEL);

export async function showProgress(notion: Client, state: PageState, showing: Showing): Promise<void> {
  const { title, spans, parent, mark, mayExist } = showing;
  const block = { paragraph: { rich_text: richTextOf(spans) } };
  const titled = (column: string): object => ({ [column]: { title: richTextOf([{ text: title }]) } });
  const wanted = { title: sha256(title), body: sha256(JSON.stringify(spans)) };

  if (!state.page) {
    const place = await requirePlace(notion, parent);
    const title_column = titleColumnOf(place);
    const [found] = mayExist ? await pagesMarked(notion, place, mark) : [];
    const { id } =
      found ?? (await createPage(notion, place, { properties: titled(title_column), children: [block] }));
    state.page = { id, title_column };
    if (!found) Object.assign(state, wanted);
  }
  const { id: page_id, title_column } = state.page;

  if (state.body !== wanted.body) {
    // If this write is cut off, what the page shows is not known, and a person may have removed the block.
    const known = state.block_id;
    state.body = state.block_id = undefined;
    const block_id = known ?? (await childrenOf(notion, page_id, { limit: 1, keep: isStatus }))[0]?.id;
    if (block_id) await notion.blocks.update({ block_id, ...block });
    else await notion.blocks.children.append({ block_id: page_id, children: [block as BlockObjectRequest] });
    Object.assign(state, { block_id, body: wanted.body });
  }
  if (state.title !== wanted.title) {
    state.title = undefined;
    await notion.pages.update({ page_id, properties: titled(title_column) } as UpdatePageParameters);
    state.title = wanted.title;
  }
}
