/** YAML that parses, but not as its writer meant. */
import { isScalar, visit, type Document, type Scalar, type YAMLMap } from 'yaml';
import { excerpt } from '../domain/stored-text.js';

export interface Slip {
  readonly offset: number;
  readonly message: string;
}

export interface Strictness {
  /** No schema says which values are numbers, so one such as 3.10 or 007 may be meant as text. */
  readonly numbersMayBeText?: boolean;
}

/** The parser's own search for repeated keys takes quadratic time. */
function slipInMap({ items, range }: YAMLMap): Slip | undefined {
  const seen = new Set<unknown>();
  for (const { key } of items) {
    if (!isScalar(key))
      return { offset: range?.[0] ?? 0, message: 'a text that starts with "{{" needs quotes; add them' };
    if (seen.has(key.value)) {
      const message = `${JSON.stringify(excerpt(String(key.value), 100))} is given twice; keep one`;
      return { offset: key.range?.[0] ?? 0, message };
    }
    seen.add(key.value);
  }
  return undefined;
}

function slipInScalar(scalar: Scalar, { numbersMayBeText }: Strictness): Slip | undefined {
  const { type, value, source = '', comment, range } = scalar;
  const offset = range?.[0] ?? 0;
  // As in `instructions: Fix issue #12`.
  if (type === 'PLAIN' && typeof value === 'string' && /^\d/.test(comment ?? ''))
    return {
      offset,
      message: 'a "#" after a space starts a comment, which cuts this text; put it in quotes',
    };
  if (numbersMayBeText && typeof value === 'number' && String(value) !== source) {
    const written = excerpt(source, 50);
    const remedy = `write ${value} for the number, or "${written}" for the text`;
    return { offset, message: `${written} would be read as ${value}; ${remedy}` };
  }
  return undefined;
}

export function findSlip(document: Document, strictness: Strictness = {}): Slip | undefined {
  let slip: Slip | undefined;
  const stopAt = (found: Slip | undefined): symbol | undefined => (slip = found) && visit.BREAK;
  visit(document, {
    Map: (_, map) => stopAt(slipInMap(map)),
    Scalar: (_, scalar) => stopAt(slipInScalar(scalar, strictness)),
  });
  return slip;
}
