import type { CacheUse } from '../domain/cache-use.js';
import type { Lookup } from './results.js';

export type CacheStep = Lookup | CacheUse;

/** For a transcript. */
export function describeCacheStep(step: CacheStep): string {
  if ('key' in step) {
    if (step.restored) return `Found the result of ${step.restored.ref.maker} under the key ${step.key}.`;
    return step.outcome === 'miss' ? `Found nothing under the key ${step.key}.` : 'It runs afresh.';
  }
  if (step.status === 'not_stored') return `Its result was not stored. ${step.reason ?? ''}`;
  if (step.status !== 'stored') return `Hits: ${step.saved.hits}. Tokens saved: ${step.saved.tokens}.`;
  return step.awaits_gate
    ? 'Its result is stored, for use once the task has completed.'
    : 'Its result is stored.';
}
