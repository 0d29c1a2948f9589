import { stripVTControlCharacters } from 'node:util';

const MAX_BYTES = 6000;
const TAIL_BYTES = 1200;
const MAX_LINE_LENGTH = 400;
const LINES_BEFORE_FAILURE = 5;

const NOISE =
  /^\s+at (.*[( ])?node:|^\(node:\d+\) (Experimental|Security)Warning|^\(Use `node --trace-|^Node\.js v\d/;
const PASSED = /^\s*[✔✓] /;
const FAILED_TEST = /^\s*(✖|●|FAIL\b|not ok\b)/;
const ERROR = /Error\b/;

function take(lines: readonly string[], maxBytes: number): string[] {
  let bytes = 0;
  const end = lines.findIndex((line) => (bytes += Buffer.byteLength(line) + 1) > maxBytes);
  return lines.slice(0, end === -1 ? undefined : end);
}

function fits(lines: readonly string[]): boolean {
  return take(lines, MAX_BYTES).length === lines.length;
}

function gap(count: number, what: string): string[] {
  return count > 0 ? [`[${count} ${what} left out]`] : [];
}

/** Keeps the first failures, where the cause usually is, and the end, where the summary is. */
function aroundFailure(lines: readonly string[]): string[] {
  const tail = take(lines.toReversed(), TAIL_BYTES).reverse();
  const body = lines.slice(0, lines.length - tail.length);
  const failures = [FAILED_TEST, ERROR].map((pattern) => body.findIndex((line) => pattern.test(line)));
  const start = Math.max(0, (failures.find((index) => index !== -1) ?? 0) - LINES_BEFORE_FAILURE);
  const kept = take(body.slice(start), MAX_BYTES - TAIL_BYTES);
  return [...gap(start, 'lines'), ...kept, ...gap(body.length - start - kept.length, 'lines'), ...tail];
}

/** Makes what a command printed fit to read, and cuts it to a few kilobytes. */
export function readableOutput(printed: string): string {
  const lines = stripVTControlCharacters(printed)
    .split(/\r\n?|\n/)
    .map((line) => (line.length > MAX_LINE_LENGTH ? `${line.slice(0, MAX_LINE_LENGTH)}…` : line))
    .map((line) => line.replace(/(?!\t)[\p{Cc}\p{Cs}]/gu, '').trimEnd())
    .filter((line) => !NOISE.test(line));
  if (fits(lines)) return lines.join('\n').trim();

  const rest = lines.filter((line) => !PASSED.test(line));
  const kept = fits(rest) ? rest : aroundFailure(rest);
  return [...gap(lines.length - rest.length, 'passing tests'), ...kept].join('\n').trim();
}
