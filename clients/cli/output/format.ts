import { count, dollars, number } from '../../format.js';
import type { Task } from '../../sdk/index.js';
import { oneLine } from './terminal.js';

export { count, describeBytes } from '../../format.js';

type Usage = Pick<Task['usage'], 'input_tokens' | 'output_tokens' | 'cost_usd' | 'unpriced_calls'>;

export function describeDollars(amount: number): string {
  return amount > 0 && amount < 0.0001 ? 'under $0.0001' : dollars(amount);
}

/** A model with no known price is not shown as free. */
export function describeCost({ cost_usd, unpriced_calls }: Usage): string {
  if (unpriced_calls === 0) return describeDollars(cost_usd);
  return cost_usd >= 0.0001 ? `at least ${describeDollars(cost_usd)}` : 'price unknown';
}

export function describeUsage(usage: Usage): string {
  return `${count(usage.input_tokens + usage.output_tokens, 'token')}, ${describeCost(usage)}`;
}

export function shorten(text: string, maxCharacters: number): string {
  const characters = Array.from(oneLine(text));
  return characters.length > maxCharacters
    ? `${characters.slice(0, maxCharacters - 1).join('')}…`
    : characters.join('');
}

export function toSeconds(time: string): string {
  return time.replace(/\.\d+/, '');
}

export function indent(text: string): string {
  return text.trimEnd().replace(/^(?=.)/gm, '  ');
}

/** Lines whose cells stand in columns. */
export function columns(rows: readonly (readonly string[])[]): string[] {
  const cells = rows.map((row) => row.map(oneLine));
  const widths: number[] = [];
  for (const row of cells) {
    for (const [index, cell] of row.entries()) widths[index] = Math.max(widths[index] ?? 0, cell.length);
  }
  return cells.map((row) =>
    row
      .map((cell, index) => cell.padEnd(widths[index] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}

export function describeDays(days: number | null): string {
  return days === null ? 'never' : `after ${count(days, 'day')}`;
}

/** The first few of a list, on one line. */
export function someOf(items: readonly string[], limit = 10): string {
  const shown = items.slice(0, limit).map((item) => shorten(item, 200));
  return shown.join(', ') + (items.length > limit ? ` and ${number(items.length - limit)} more` : '');
}
