/** Which integrations keep progress pages. The API reads this, so it loads none of the adapter. */
import { setSubscribed } from '../bus/subscriptions.js';
import type { Records } from '../ports/storage.js';
import { listIntegrations } from './store.js';

export async function progressKeepers(records: Records, project: string): Promise<string[]> {
  return (await listIntegrations(records, project))
    .filter(({ kind, settings }) => kind === 'notion' && settings.progress !== undefined)
    .map(({ name }) => name);
}

/** Call it after any change to the project's integrations. It looks again, in case two changes crossed. */
export async function subscribeToProgress(records: Records, project: string): Promise<void> {
  for (let set: boolean | undefined; ;) {
    const isWanted = (await progressKeepers(records, project)).length > 0;
    if (isWanted === set) return;
    await setSubscribed(records, project, 'progress', (set = isWanted));
  }
}
