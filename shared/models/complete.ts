import { LRUCache } from 'lru-cache';
import { ModelError, type Models } from '../ports/models.js';
import { Client } from './client.js';
import { endpointOf } from './endpoint.js';
import type { Provider } from './providers.js';
import { RemoteModel } from './remote-model.js';
import type { ModelSettings } from './settings.js';

/** Users name models in their agents, so there is no natural limit. */
const MAX_MODELS = 1000;

export function createComplete(settings: ModelSettings): Models['complete'] {
  const clients = new Map<Provider, Client>();
  const models = new LRUCache<string, RemoteModel>({
    max: MAX_MODELS,
    memoMethod(name) {
      const endpoint = endpointOf(name, settings);
      const client = clients.get(endpoint.provider) ?? new Client(endpoint);
      clients.set(endpoint.provider, client);
      return new RemoteModel(endpoint, client, settings);
    },
  });

  return async (request, signal) => {
    if (signal.aborted) {
      throw new ModelError('The call was stopped before it was sent.', {
        fault: 'transient',
        rejected: true,
      });
    }
    return models.memo(request.model).complete(request, signal);
  };
}
