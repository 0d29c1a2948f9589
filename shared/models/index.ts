import type { Models } from '../ports/models.js';
import { createPricing } from './prices.js';
import { resolveModel } from './routing.js';
import type { ModelSettings } from './settings.js';

export function createModels(settings: ModelSettings): Models {
  let completing: Promise<Models['complete']> | undefined;

  return {
    fallbacks: settings.MODEL_FALLBACKS?.split(',').flatMap((name) => name.trim() || []),
    drafts: settings.MODEL_DRAFTS,
    resolve: (agent) => resolveModel(agent, settings),
    costUsd: createPricing(settings),
    async complete(request, signal) {
      // Loaded at the first call, so that start-up and the API never pay for the `openai` package.
      completing ??= import('./complete.js').then(({ createComplete }) => createComplete(settings));
      return (await completing)(request, signal);
    },
  };
}
