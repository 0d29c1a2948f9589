/** A project's switches for learning. Agents may read them, and only the API writes them. */
import { keys } from '../core/keys.js';
import { updateRecord } from '../core/update-record.js';
import { decodeRecord } from '../core/versions.js';
import type { RecordKey, Records, StoredRecord } from '../ports/storage.js';

export interface LearningSettings {
  readonly enabled: boolean;
  /** The most that learned text may add to one prompt. */
  readonly advice_tokens: number;
  /** Whether a model is asked what a task's setbacks should teach. */
  readonly reflection: boolean;
  /** Whether routing may try an agent that is not the best on record. */
  readonly exploration: boolean;
  /** The adopted version of the library of experience. */
  readonly experience_version: number | null;
}

const DEFAULT_SETTINGS: LearningSettings = {
  enabled: false,
  advice_tokens: 1_000,
  reflection: true,
  exploration: true,
  experience_version: null,
};

const keyOf = (project: string): RecordKey => ({ partition: keys.learning(project), sort: 'settings' });

function settingsIn(record: StoredRecord | undefined): LearningSettings {
  return record ? (decodeRecord(record.body) as { settings: LearningSettings }).settings : DEFAULT_SETTINGS;
}

export async function readLearning(records: Records, project: string): Promise<LearningSettings> {
  return settingsIn(await records.get(keyOf(project)));
}

/** `change` is called again if another writer comes first. */
export async function changeLearning(
  records: Records,
  project: string,
  change: (settings: LearningSettings) => LearningSettings,
): Promise<LearningSettings> {
  const { settings } = await updateRecord(records, keyOf(project), (record) => ({
    settings: change(settingsIn(record)),
  }));
  return settings;
}
