/** What people have said about skills and history. It is one record, which only their changes and deletions write. */
import { keys } from '../../core/keys.js';
import { decodeRecord, encodeRecord } from '../../core/versions.js';
import { MusterError } from '../../errors.js';
import { MAX_BODY_BYTES, type RecordKey, type Records } from '../../ports/storage.js';

export interface Controls {
  readonly pins: readonly { readonly skill: string; readonly agent: string }[];
  /** Work that finished by `at` no longer counts for the skill: one agent's, or with null everybody's. */
  readonly resets: readonly { readonly skill: string; readonly agent: string | null; readonly at: string }[];
  /** The sort keys of the runs that count however old they are. */
  readonly pinned_runs: readonly string[];
  /** The ids of suggestions that are not to be made again. */
  readonly dismissed: readonly string[];
}

export const NO_CONTROLS: Controls = { pins: [], resets: [], pinned_runs: [], dismissed: [] };

const keyOf = (project: string): RecordKey => ({
  partition: keys.learning(project, 'controls'),
  sort: 'history',
});

/** The revision also rises when a run is changed or removed, which tells every process to read history afresh. */
export async function readControls(
  records: Records,
  project: string,
): Promise<{ controls: Controls; revision: number }> {
  const record = await records.get(keyOf(project));
  const controls = record ? (decodeRecord(record.body) as { controls: Controls }).controls : NO_CONTROLS;
  return { controls, revision: record?.version ?? 0 };
}

/** `change` is called again if another writer comes first. */
export async function changeControls(
  records: Records,
  project: string,
  change: (controls: Controls) => Partial<Controls> = () => ({}),
): Promise<void> {
  for (;;) {
    const { controls, revision } = await readControls(records, project);
    const body = encodeRecord({ controls: { ...controls, ...change(controls) } });
    if (Buffer.byteLength(body) > MAX_BODY_BYTES)
      throw new MusterError(
        'too_large',
        'The project has too many pins and resets of skills. Remove some pins.',
      );
    if (await records.put({ ...keyOf(project), version: revision + 1, body })) return;
  }
}
