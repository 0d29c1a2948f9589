import { REASONING_TAG } from './reasoning.js';

const MAX_DEPTH = 64;
const MAX_SPANS = 1000;

/** A brace that is followed by a key or a comment. Other braces belong to prose or code. */
const OBJECT_START = String.raw`\{(?=\s*(?:["'“]|/[/*]|[\w$-]+\s*:))`;
const LANDMARK = new RegExp(`${REASONING_TAG}|${OBJECT_START}`, 'g');

const CLOSERS: Readonly<Record<string, string>> = { '{': '}', '[': ']', '"': '"', "'": "'", '“': '”' };

export interface Span {
  readonly text: string;
  /** False if it is cut short, its brackets do not match, or it leaves something out with `...`. */
  readonly whole: boolean;
}

function endOfString(text: string, start: number, quote: string): number {
  for (let at = start + 1; at < text.length; at++) {
    if (text[at] === '\\') at++;
    else if (text[at] === quote) return at;
  }
  return text.length;
}

function endOfComment(text: string, start: number): number {
  const closer = text[start + 1] === '/' ? '\n' : '*/';
  const at = text.indexOf(closer, start + 2);
  return at === -1 ? text.length : at + closer.length - 1;
}

/** Follows the object that opens at `start`, allowing for single quotes and comments. */
function spanAt(text: string, start: number): Span {
  const expected: string[] = [];
  let previous = '';
  let whole = true;
  let at = start;

  for (; at < text.length; at++) {
    const char = text.charAt(at);
    if (char <= ' ') continue;
    if (char === '/' && (text[at + 1] === '/' || text[at + 1] === '*')) {
      at = endOfComment(text, at);
      continue;
    }
    if (char === '<' && text.startsWith('</think>', at)) break;

    const closer = CLOSERS[char];
    if (closer === '}' || closer === ']') {
      if (expected.push(closer) > MAX_DEPTH) whole = false;
    } else if (char === '}' || char === ']') {
      if (expected.pop() !== char || previous === ':') whole = false;
      if (expected.length === 0) return { text: text.slice(start, at + 1), whole };
    } else if (closer && (char === '"' || '{[,:'.includes(previous))) {
      at = endOfString(text, at, closer);
    } else if (char === '…' || (char === '.' && previous === '.')) {
      whole = false;
    }
    previous = char;
  }
  return { text: text.slice(start, at), whole: false };
}

/**
 * The outermost objects in a text, apart from those in reasoning, or undefined if there are absurdly many.
 * It reads each character a bounded number of times, and never looks for tags inside a JSON string.
 */
export function findJsonSpans(text: string): Span[] | undefined {
  let spans: Span[] = [];
  let isFirstTag = true;
  const neverClosed = new Set<string>();
  const landmarks = new RegExp(LANDMARK);

  for (let found = landmarks.exec(text); found; found = landmarks.exec(text)) {
    const [, slash, name] = found;
    if (name === undefined) {
      const span = spanAt(text, found.index);
      if (spans.push(span) > MAX_SPANS) return undefined;
      landmarks.lastIndex = found.index + span.text.length;
      continue;
    }

    const isQuoted = /[`"']/.test(text.charAt(found.index - 1));
    if (slash) {
      // The prompt opened the block, so all that came before was reasoning.
      if (isFirstTag && !isQuoted) spans = [];
    } else if (!isQuoted && !neverClosed.has(name)) {
      const closing = text.indexOf(`</${name}>`, found.index);
      if (closing === -1) neverClosed.add(name);
      else landmarks.lastIndex = closing;
    }
    isFirstTag = false;
  }
  return spans;
}
