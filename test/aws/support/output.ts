import { vi } from 'vitest';

/** Collects the JSON lines that Lambda would send to CloudWatch. */
export function captureOutput(): Record<string, any>[] {
  const lines: Record<string, any>[] = [];
  for (const stream of [process.stdout, process.stderr]) {
    const write = stream.write.bind(stream);
    vi.spyOn(stream, 'write').mockImplementation((chunk) => {
      if (!String(chunk).startsWith('{')) return write(chunk);
      lines.push(JSON.parse(String(chunk)));
      return true;
    });
  }
  return lines;
}

/** The sum of each metric in these lines of CloudWatch's embedded format. */
export function metricsIn(lines: readonly Record<string, any>[]): Record<string, number> {
  const totals: Record<string, number> = {};
  for (const line of lines) {
    for (const { Name } of line._aws?.CloudWatchMetrics[0].Metrics ?? []) {
      for (const value of [line[Name]].flat()) totals[Name] = (totals[Name] ?? 0) + value;
    }
  }
  return totals;
}
