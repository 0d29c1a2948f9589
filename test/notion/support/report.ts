/** A report of a given number of blocks, with the outline that Notion should end up holding. */
type Part = [markdown: string, outline: string[]];

const paragraph = (n: number): Part => [`Finding ${n}.`, [`paragraph Finding ${n}.`]];

function list(n: number, depth: number): Part {
  const levels = Array.from({ length: depth }, (_, level) => level);
  return [
    levels.map((level) => `${'  '.repeat(level)}- ${n}.${level}`).join('\n'),
    levels.map((level) => `${' '.repeat(level)}bulleted_list_item ${n}.${level}`),
  ];
}

function table(rows: number): Part {
  const lines = Array.from({ length: rows }, (_, row) => `a${row}|b${row}`);
  return [
    [lines[0], '-|-', ...lines.slice(1)].join('\n'),
    ['table', ...lines.map((line) => ` table_row ${line}`)],
  ];
}

const reportOf = (parts: Part[]) => ({
  markdown: parts.map(([markdown]) => markdown).join('\n\n'),
  outline: parts.flatMap(([, outline]) => outline),
});
const times = (count: number, part: (n: number) => Part): Part[] =>
  Array.from({ length: count }, (_, n) => part(n));

export const flatReport = (blocks: number) => reportOf(times(blocks, paragraph));

/**
 * 1,000 blocks, 597 of them on the page itself, which takes six writes. The table's last 50 rows take a seventh,
 * and each of the three lists that are four deep one more, since a write has one parent and three levels.
 */
export const MIXED_REPORT = {
  ...reportOf([
    ...times(300, paragraph),
    ...times(122, (n) => list(n, 3)),
    table(150),
    ...times(171, (n) => paragraph(300 + n)),
    ...times(3, (n) => list(200 + n, 4)),
  ]),
  fewestWrites: 10,
};
