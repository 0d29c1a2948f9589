import type { Saved } from '../../sdk/index.js';
import { count, describeDollars } from './format.js';

/** Dollars are left out where there are none, as for a model with no known price. */
export function describeSaved({ hits, tokens, cost_usd, seconds }: Saved): string {
  const dollars = cost_usd > 0 ? [describeDollars(cost_usd)] : [];
  return `${count(hits, 'hit')} saved ${[count(tokens, 'token'), ...dollars].join(', ')} and ${seconds.toFixed(1)} s`;
}
