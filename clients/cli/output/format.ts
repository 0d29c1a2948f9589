import type { Task } from '../../sdk/index.js';
import { oneLine } from './terminal.js';

type Usage = Pick<Task['usage'], 'input_tokens' | 'output_tokens' | 'cost_usd' | 'unpriced_calls'>;

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString('en-US')} ${noun}${amount === 1 ? '' : 's'}`;
}

export function describeDollars(amount: number): string {
  if (amount > 0 && amount < 0.0001) return 'under $0.0001';
  return `$${amount.toFixed(amount > 0 && amount < 1 ? 4 : 2)}`;
}

/** A model with no known price is not shown as free. */
export function describeCost({ cost_usd, unpriced_calls }: Usage): string {
  const dollars = describeDollars(cost_usd);
  return unpriced_calls === 0 ? dollars : cost_usd >= 0.0001 ? `at least ${dollars}` : 'price unknown';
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

export function describeBytes(bytes: number): string {
  if (bytes < 1024) return count(bytes, 'byte');
  const [amount, unit] = bytes < 2 ** 20 ? [bytes / 2 ** 10, 'KiB'] : [bytes / 2 ** 20, 'MiB'];
  return `${Number(amount.toFixed(1))} ${unit}`;
}

/** The first few of a list, on one line. */
export function someOf(items: readonly string[], limit = 10): string {
  const shown = items.slice(0, limit).map((item) => shorten(item, 200));
  return (
    shown.join(', ') +
    (items.length > limit ? ` and ${(items.length - limit).toLocaleString('en-US')} more` : '')
  );
}
