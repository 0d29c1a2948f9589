import { dollars } from '../../format.js';
import type { Task } from '../../sdk/index.js';

export { count, describeBytes, dollars, number } from '../../format.js';

type Usage = Task['usage'];

const short = new Intl.NumberFormat('en-US', { notation: 'compact', maximumFractionDigits: 1 });
const percentage = new Intl.NumberFormat('en-US', { style: 'percent' });

export const compact = (amount: number): string => short.format(amount);
export const percent = (share: number): string => percentage.format(share);

/** `plan_approval` becomes "Plan approval". */
export function sentence(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1).replace(/[_.]/g, ' ');
}

export function tokensOf({
  input_tokens,
  output_tokens,
}: Pick<Usage, 'input_tokens' | 'output_tokens'>): number {
  return input_tokens + output_tokens;
}

/** A model with no known price is not shown as free. */
export function costOf({ cost_usd, unpriced_calls }: Pick<Usage, 'cost_usd' | 'unpriced_calls'>): string {
  if (unpriced_calls === 0) return dollars(cost_usd);
  return cost_usd > 0 ? `≥ ${dollars(cost_usd)}` : 'No price';
}

export function duration(ms: number): string {
  if (ms < 999.5) return `${Math.max(0, Math.round(ms))} ms`;
  if (ms < 9_950) return `${(ms / 1_000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1_000);
  if (seconds < 60) return `${seconds} s`;
  if (seconds < 3_600) return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
  const minutes = Math.round(seconds / 60);
  return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export const asText = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));

export function firstLine(text: string): string {
  return revealed(text.trim().split('\n', 1)[0] ?? '');
}

/** Characters that reorder or hide what is around them are spelt out, so that code reads as it runs. */
export function revealed(text: string): string {
  return text.replace(
    // eslint-disable-next-line no-control-regex -- They are what is looked for.
    /[\0-\x08\x0b\x0e-\x1f\x7f\u200b\u202a-\u202e\u2060-\u2069\ufeff\u{e0000}-\u{e007f}]/gu,
    (character) => `⟨U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}⟩`,
  );
}
