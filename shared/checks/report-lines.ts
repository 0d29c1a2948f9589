import { isObject, parseJson } from '../json.js';

/** A killed process may leave a line unfinished. Millions of bad ones would take minutes to turn down. */
const MAX_BAD_LINES = 1_000;

/** The records of a report, which is JSON Lines. One that is mostly something else counts as no report. */
export function recordsIn(text: string): unknown[] {
  const records: unknown[] = [];
  let badLines = 0;
  for (const [line] of text.matchAll(/[^\n]+/g)) {
    const record = parseJson(line);
    if (isObject(record) && 'type' in record) records.push(record);
    else if (++badLines > MAX_BAD_LINES) return [];
  }
  return records;
}
