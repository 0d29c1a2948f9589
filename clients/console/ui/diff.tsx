import { useMemo, useState, type ReactNode } from 'react';
import { Button } from './button.js';
import { number, revealed } from './format.js';

const LINES_AT_ONCE = 1_000;
const HUNK = /^@@ -(\d+)(?:,\d+)? \+(\d+)/;

interface Line {
  readonly kind: 'hunk' | 'added' | 'removed' | 'same';
  readonly text: string;
  readonly before?: number;
  readonly after?: number;
}

/** Numbers the lines of unified hunks, and drops any header before them. */
function linesOf(diff: string): Line[] {
  const lines: Line[] = [];
  let [before, after] = [0, 0];
  for (const text of diff.replace(/\n$/, '').split('\n')) {
    const hunk = HUNK.exec(text);
    if (hunk) [before, after] = [Number(hunk[1]), Number(hunk[2])];
    else if (lines.length === 0) continue;
    if (hunk ?? text.startsWith('\\')) lines.push({ kind: 'hunk', text });
    else if (text.startsWith('+')) lines.push({ kind: 'added', text, after: after++ });
    else if (text.startsWith('-')) lines.push({ kind: 'removed', text, before: before++ });
    else lines.push({ kind: 'same', text, before: before++, after: after++ });
  }
  return lines;
}

export function Diff({ diff }: { diff: string }): ReactNode {
  const lines = useMemo(() => linesOf(diff), [diff]);
  const [shown, setShown] = useState(LINES_AT_ONCE);
  return (
    <div className="diff">
      {lines.slice(0, shown).map(({ kind, text, before, after }, index) => (
        <div key={index} data-kind={kind}>
          <span aria-hidden>{before}</span>
          <span aria-hidden>{after}</span>
          <code>{revealed(text)}</code>
        </div>
      ))}
      {shown < lines.length && (
        <Button onClick={() => setShown(shown + LINES_AT_ONCE)}>
          Show more of its {number(lines.length)} lines
        </Button>
      )}
    </div>
  );
}
