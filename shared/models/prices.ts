import type { ModelPrice } from '@pydantic/genai-prices';
import { LRUCache } from 'lru-cache';
import type { Models, TokenCount } from '../ports/models.js';
import { routeOf } from './routing.js';
import type { ModelSettings } from './settings.js';

/** Some prices change with the date or the time of day. */
const PRICE_LIFETIME_MS = 60_000;
const MAX_MODELS = 1000;

interface Listing {
  readonly price: ModelPrice | undefined;
}

/** A tier applies to the whole call. The dearest one reached is taken, so that cost never falls. */
function rateOf(rate: ModelPrice[string], inputTokens: number): number {
  if (typeof rate !== 'object') return rate ?? 0;
  const reached = rate.tiers.filter(({ start }) => inputTokens > start);
  return Math.max(rate.base, ...reached.map(({ price }) => price));
}

/** A read never costs more than plain input and a write never less, so a call that only writes is the worst case. */
function costOf(price: ModelPrice, tokens: TokenCount): number {
  const {
    input_tokens,
    output_tokens,
    cached_input_tokens: read = 0,
    cache_write_tokens: written = 0,
  } = tokens;
  const plainRate = rateOf(price.input_mtok, input_tokens);
  const readRate = Math.min(plainRate, rateOf(price.cache_read_mtok ?? plainRate, input_tokens));
  const writeRate = Math.max(plainRate, rateOf(price.cache_write_mtok, input_tokens));
  const input = (input_tokens - read - written) * plainRate + read * readRate + written * writeRate;
  const output = output_tokens * rateOf(price.output_mtok, input_tokens);
  return (input + output) / 1e6 + rateOf(price.requests_kcount, input_tokens) / 1e3;
}

async function priceOf(name: string, settings: ModelSettings): Promise<ModelPrice | undefined> {
  const { provider, model } = routeOf(name, settings);
  const own = settings.MODEL_PRICES?.get(name) ?? settings.MODEL_PRICES?.get(model);
  if (own)
    return {
      input_mtok: own.input,
      output_mtok: own.output,
      cache_read_mtok: own.cacheRead,
      cache_write_mtok: own.cacheWrite,
    };
  if (provider.prices === 'free') return {};

  // Only the bundled table is read: the package fetches nothing unless `updatePrices` is called.
  const { calcPrice, findProvider } = await import('@pydantic/genai-prices');
  const providerId = provider.prices ?? findProvider({ providerApiUrl: provider.baseUrl(settings) })?.id;
  return calcPrice({}, model, { providerId })?.model_price;
}

export function createPricing(settings: ModelSettings): Models['costUsd'] {
  const listings = new LRUCache<string, Listing>({
    max: MAX_MODELS,
    ttl: PRICE_LIFETIME_MS,
    fetchMethod: async (name) => ({ price: await priceOf(name, settings) }),
  });

  return async (name, tokens) => {
    const { price } = await listings.forceFetch(name);
    return price && costOf(price, tokens);
  };
}
