export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? NaN;
}

/** The least value that this share of them does not exceed. */
export function percentile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1] ?? NaN;
}

export function show(name: string, value: number, unit: string, note: string, target?: number): void {
  const verdict = target === undefined ? '' : ` [target ${target}: ${value <= target ? 'met' : 'MISSED'}]`;
  console.log(
    `${name.padEnd(34)}${value.toFixed(value < 10 ? 2 : 0).padStart(8)} ${unit.padEnd(6)}${note}${verdict}`,
  );
}
