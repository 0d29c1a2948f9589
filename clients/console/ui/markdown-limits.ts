const MAX_CHARACTERS = 100_000;
/** Each costs the parser about the same, however short its text. */
const MAX_MARKS = 6_000;
/** Within one block, the parser's time grows with the square of their number. */
const MAX_MARKS_SQUARED = 1_000 ** 2;
const MARKS = /[*_~[\]<>|@\n]|[-+.)] /g;

/** Whether Markdown can be parsed without freezing the page. */
export function isCheapToParse(text: string): boolean {
  if (text.length > MAX_CHARACTERS) return false;
  const counts = text.split(/\n\r?\n/).map((block) => 1 + (block.match(MARKS)?.length ?? 0));
  const sumOf = (power: number): number => counts.reduce((sum, marks) => sum + marks ** power, 0);
  return sumOf(1) <= MAX_MARKS && sumOf(2) <= MAX_MARKS_SQUARED;
}
