/** A run's results as Markdown tables. A cell is the median, with the range if the rounds differ. */
import { graphsIn, median, valuesOf, type Measure, type Row } from './results.ts';
import type { Figure } from './suites.ts';
import { judge, type Verdict } from './targets.ts';
import { VARIANTS, type SuiteName } from './variants.ts';
import { CHAIN, FAN_OUT, LOAD, STORE_50, STORE_500, UNEVEN } from './workloads.ts';

type Column = readonly [heading: string, workload: string, figure: Figure, digits: number];

function table(title: string, headings: readonly string[], lines: readonly string[][]): string[] {
  if (lines.length === 0) return [];
  const widths = headings.map((heading, index) =>
    Math.max(heading.length, ...lines.map((cells) => cells[index]?.length ?? 0)),
  );
  const text = [headings, widths.map((width) => '-'.repeat(width)), ...lines].map(
    (cells) => `| ${cells.map((cell, index) => cell.padEnd(widths[index] ?? 0)).join(' | ')} |`,
  );
  return [`### ${title}\n\n${text.join('\n')}`];
}

function cellOf(rows: readonly Row[], variant: string, measure: Measure, digits: number): string {
  const values = valuesOf(rows, variant, measure);
  if (values.length === 0) return '';
  if (measure.figure === 'resumesByItself') return values.every(Boolean) ? 'yes' : 'no';
  const [least, most] = [Math.min(...values).toFixed(digits), Math.max(...values).toFixed(digits)];
  return median(values).toFixed(digits) + (least === most ? '' : ` (${least}–${most})`);
}

function suiteTable(rows: readonly Row[], suite: SuiteName, title: string, columns: Column[]): string[] {
  const lines = VARIANTS.map(({ name }) => [
    name,
    ...columns.map(([, workload, figure, digits]) => cellOf(rows, name, { suite, workload, figure }, digits)),
  ]).filter((cells) => cells.slice(1).some(Boolean));
  return table(title, ['Variant', ...columns.map(([heading]) => heading)], lines);
}

function verdictLine({ target, value, bound, setBy, unmeasured = [], isMet }: Verdict): string[] {
  const shown = (number: number): string => String(Number(number.toPrecision(4)));
  const margin = (Math.abs(value / bound - 1) * 100).toFixed(1);
  const limit = shown(bound) + (setBy ? ` (${setBy})` : '');
  const verdict =
    isMet && unmeasured.length > 0
      ? `unknown without ${unmeasured.join(', ')}`
      : `${isMet ? 'met' : 'MISSED'} by ${margin}%`;
  return [target, shown(value), limit, verdict];
}

export function report(rows: readonly Row[]): string {
  return [
    ...suiteTable(rows, 'speed', 'Speed', [
      ['Chain, ms a step', CHAIN.name, 'msPerStep', 2],
      ['Fan-out, ms (ideal 400)', FAN_OUT.name, 'ms', 0],
      ['100 tasks, steps a second', LOAD.name, 'stepsPerSecond', 0],
    ]),
    ...suiteTable(rows, 'speed', 'Processor ms a step, with any server and without the mock', [
      ['Chain', CHAIN.name, 'cpuMsPerStep', 2],
      ['Fan-out', FAN_OUT.name, 'cpuMsPerStep', 2],
      ['100 tasks', LOAD.name, 'cpuMsPerStep', 2],
    ]),
    ...suiteTable(
      rows,
      'graphs',
      'Time over the critical path',
      graphsIn(rows).map((name) => [name, name, 'overCriticalPath', 3]),
    ),
    ...suiteTable(rows, 'crash', 'SIGKILL halfway', [
      ['Resumes by itself', UNEVEN.name, 'resumesByItself', 0],
      ['Restart to done, ms', UNEVEN.name, 'restartToDoneMs', 0],
      ['Of which boot', UNEVEN.name, 'bootMs', 0],
      ['Calls in flight', UNEVEN.name, 'callsInFlight', 0],
      ['Repeated', UNEVEN.name, 'callsRepeated', 0],
      ['Repeated though answered', UNEVEN.name, 'answeredCallsRepeated', 0],
    ]),
    ...suiteTable(rows, 'storage', 'Stored for outputs of 4 KB', [
      ['50 steps, MB', STORE_50.name, 'megabytes', 2],
      ['500 steps, MB', STORE_500.name, 'megabytes', 2],
      ['Processor ms a step, of 50', STORE_50.name, 'cpuMsPerStep', 1],
      ['Of 500', STORE_500.name, 'cpuMsPerStep', 1],
    ]),
    ...VARIANTS.filter(({ system }) => system === 'muster').flatMap(({ name }) =>
      table(
        `Targets for ${name}`,
        ['Target', 'Measured', 'To beat', 'Verdict'],
        judge(rows, name).map(verdictLine),
      ),
    ),
  ].join('\n\n');
}
