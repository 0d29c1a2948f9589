/** Cuts a tree of blocks into requests. The same tree always gives the same ones, so a publish can resume. */
import { requestOf, type Block } from './blocks.js';
import { bytesOf, NOTION_LIMITS } from './limits.js';

/** The position of a block among its siblings, and of each of its ancestors, from the page down. */
export type Path = readonly number[];

export interface Batch {
  /** It is empty for the page, and otherwise names one of an earlier batch's own `blocks`. */
  readonly parent: Path;
  /** How many children the parent has by then. */
  readonly offset: number;
  readonly blocks: readonly Block[];
}

interface Size {
  readonly blocks: number;
  readonly bytes: number;
}

/** More than the commas, brackets and keys that join a block to its request. */
const JOINT_BYTES = 16;
const UNSENDABLE: Size = { blocks: Infinity, bytes: Infinity };
const REQUEST: Size = { blocks: NOTION_LIMITS.blocks, bytes: NOTION_LIMITS.bytes - JOINT_BYTES };

const plus = (a: Size, b: Size): Size => ({ blocks: a.blocks + b.blocks, bytes: a.bytes + b.bytes });
const fits = ({ blocks, bytes }: Size): boolean => blocks <= REQUEST.blocks && bytes <= REQUEST.bytes;

function sizeOf(block: Block, levels: number = NOTION_LIMITS.levels): Size {
  if (levels === 0 || block.children.length > NOTION_LIMITS.items) return UNSENDABLE;
  const own = { blocks: 1, bytes: bytesOf(requestOf({ ...block, children: [] })) + JOINT_BYTES };
  return block.children.reduce((size, child) => plus(size, sizeOf(child, levels - 1)), own);
}

/**
 * A block with as many of its first children as can go whole. A child is never sent in part, since a reply
 * gives the ids of a request's top blocks only, and finding another's would cost a request of its own.
 */
function sendablePart(block: Block): Block {
  let size = sizeOf({ ...block, children: [] });
  const children: Block[] = [];
  for (const child of block.children.slice(0, NOTION_LIMITS.items)) {
    size = plus(size, sizeOf(child, NOTION_LIMITS.levels - 1));
    if (!fits(size)) break;
    children.push(child);
  }
  return { ...block, children };
}

/** The first batch goes with the page's creation, where `reservedBytes` are taken. It may be empty. */
export function batchesOf(page: readonly Block[], reservedBytes: number): Batch[] {
  const batches: Batch[] = [];
  // Each parent with the children that it still lacks. The loop adds to it.
  const waiting: Batch[] = [{ parent: [], offset: 0, blocks: page }];
  for (const { parent, offset, blocks } of waiting) {
    let used: Size = { blocks: 0, bytes: batches.length === 0 ? reservedBytes : 0 };
    let taken: Block[] = [];
    batches.push({ parent, offset, blocks: taken });
    for (const [index, block] of blocks.entries()) {
      const part = sendablePart(block);
      const size = sizeOf(part);
      used = plus(used, size);
      if (taken.length === NOTION_LIMITS.items || !fits(used)) {
        batches.push({ parent, offset: offset + index, blocks: (taken = []) });
        used = size;
      }
      taken.push(part);
      const sent = part.children.length;
      if (sent < block.children.length)
        waiting.push({
          parent: [...parent, offset + index],
          offset: sent,
          blocks: block.children.slice(sent),
        });
    }
  }
  return batches;
}
