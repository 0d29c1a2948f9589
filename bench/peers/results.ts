import type { Figure, Sample } from './suites.ts';
import type { SuiteName } from './variants.ts';

export interface Row extends Sample {
  readonly suite: SuiteName;
  readonly variant: string;
}

/** One column of results. */
export interface Measure {
  readonly suite: SuiteName;
  readonly workload: string;
  readonly figure: Figure;
}

export function valuesOf(
  rows: readonly Row[],
  variant: string,
  { suite, workload, figure }: Measure,
): number[] {
  return rows
    .filter((row) => row.variant === variant && row.suite === suite && row.workload === workload)
    .flatMap(({ figures }) => figures[figure] ?? []);
}

/** NaN if there are no values. */
export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return ((sorted[(sorted.length - 1) >> 1] ?? NaN) + (sorted[sorted.length >> 1] ?? NaN)) / 2;
}

export function graphsIn(rows: readonly Row[]): string[] {
  return [...new Set(rows.filter(({ suite }) => suite === 'graphs').map(({ workload }) => workload))];
}
