const TAG = '(?:think|thinking|thought|reasoning)';
const OPENING = new RegExp(`\\s*<(${TAG})>`, 'y');
/** Models think in these. The other tags are as likely to be a format that the user asked for. */
const THINKING = /\s*<(think|thinking)>/y;
const ANY_TAG = new RegExp(`</?${TAG}>`);

/** Matches an opening or a closing tag; the first group is the slash. */
export const REASONING_TAG = `<(/?)(${TAG})>`;

/**
 * Some chat templates open the block in the prompt, so that the reply only closes it. To tell that from
 * an answer which mentions the tag, it must be the first tag, end its line, and stand outside a code fence.
 */
function endOfUnopenedBlock(text: string): number {
  const tag = ANY_TAG.exec(text);
  if (tag?.[0] !== '</think>') return 0;
  const end = tag.index + tag[0].length;
  const insideFence = text.slice(0, end).split('```').length % 2 === 0;
  return !insideFence && /^\r?\n/.test(text.slice(end, end + 2)) ? end : 0;
}

function endOfLeadingBlocks(text: string, opening: RegExp): number {
  let end = 0;
  for (;;) {
    opening.lastIndex = end;
    const name = opening.exec(text)?.[1];
    if (name === undefined) return end;
    const closing = text.indexOf(`</${name}>`, end);
    if (closing === -1) return text.length;
    end = closing + `</${name}>`.length;
  }
}

/** Parts the thinking at the start of any reply from its answer. Joined, the two give the text back. */
export function splitReasoning(text: string): { readonly reasoning: string; readonly answer: string } {
  const end = endOfLeadingBlocks(text, THINKING);
  const answer = end === 0 ? text : text.slice(end).trimStart();
  return { reasoning: text.slice(0, text.length - answer.length), answer };
}

/** Drops whatever looks like leading reasoning. Only for structured replies, whose prose is not the output. */
export function withoutReasoning(text: string): string {
  return text.slice(endOfLeadingBlocks(text, OPENING) || endOfUnopenedBlock(text));
}
