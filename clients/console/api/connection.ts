import { MusterClient } from '../../sdk/index.js';
import { createStore } from './store.js';

/** What a gateway answers when Muster is not behind it. */
const GATEWAY_FAULTS = [502, 504];

/** Whether the last request that ended reached the deployment. */
export const isConnected = createStore(true);

async function observedFetch(url: string, init: RequestInit): Promise<Response> {
  try {
    const response = await fetch(url, init);
    isConnected.set(!GATEWAY_FAULTS.includes(response.status));
    return response;
  } catch (error) {
    if (!init.signal?.aborted) isConnected.set(false);
    throw error;
  }
}

export function connect(apiKey: string): MusterClient {
  return new MusterClient({ url: location.origin, apiKey, fetch: observedFetch });
}
