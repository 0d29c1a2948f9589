import { z } from 'zod';
import { keys } from '../core/keys.js';
import { updateRecord } from '../core/update-record.js';
import { decodeRecord } from '../core/versions.js';
import type { CacheKind } from '../domain/cache-use.js';
import type { Records } from '../ports/storage.js';

const MB = 1024 * 1024;
const HOUR = 3_600;
const DAY = 24 * HOUR;

export const cacheLimitsSchema = z.strictObject({
  enabled: z.boolean(),
  max_entries: z.int().min(1).max(32_768),
  max_bytes: z
    .int()
    .min(1_024)
    .max(16_384 * MB),
  max_age_seconds: z
    .int()
    .min(1)
    .max(365 * DAY),
});

export type CacheLimits = z.infer<typeof cacheLimitsSchema>;
export type CacheSettings = Readonly<Record<CacheKind, CacheLimits>>;
export type CacheChanges = Partial<Record<CacheKind, Partial<CacheLimits>>>;

/** Subtasks are on because each asks for itself, with `cache: true`. */
const DEFAULTS: CacheSettings = {
  subtasks: { enabled: true, max_entries: 4_096, max_bytes: 512 * MB, max_age_seconds: 30 * DAY },
  pages: { enabled: false, max_entries: 1_024, max_bytes: 64 * MB, max_age_seconds: HOUR },
  responses: { enabled: false, max_entries: 4_096, max_bytes: 64 * MB, max_age_seconds: DAY },
};

function settingsIn(record: { readonly body: string } | undefined): CacheSettings {
  return record ? (decodeRecord(record.body) as { settings: CacheSettings }).settings : DEFAULTS;
}

export async function readCacheSettings(records: Records, project: string): Promise<CacheSettings> {
  return settingsIn(await records.get(keys.cacheSettings(project)));
}

/** What is not named stays as it is. Resolves to the settings as they were. */
export async function changeCacheSettings(
  records: Records,
  project: string,
  changes: CacheChanges,
): Promise<CacheSettings> {
  let before = DEFAULTS;
  await updateRecord(records, keys.cacheSettings(project), (record) => {
    before = settingsIn(record);
    const settings: CacheSettings = {
      subtasks: { ...before.subtasks, ...changes.subtasks },
      pages: { ...before.pages, ...changes.pages },
      responses: { ...before.responses, ...changes.responses },
    };
    return { settings };
  });
  return before;
}
