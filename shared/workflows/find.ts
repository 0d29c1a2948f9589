/** Finds the workflow that a reference names. */
import type { Draft } from '../definitions/drafts.js';
import { findLive, findVersion, type Found } from '../definitions/read.js';
import type { ProjectDefinitions } from '../definitions/store.js';
import { compileWorkflow } from './compile.js';
import { workflowOf, type Finder } from './program.js';
import { parseReference } from './schema.js';

export async function findStored(
  reference: string,
  definitions: ProjectDefinitions,
): Promise<Found | undefined> {
  const { name, version } = parseReference(reference);
  const named = { kind: 'workflow', name } as const;
  return version === undefined
    ? findLive(named, await definitions.current(), definitions.builtIns)
    : findVersion(named, version, definitions);
}

/** Stands in for a draft that has faults, which are reported at that draft, and not at each that uses it. */
const UNSOUND = { inputs: [], declares_inputs: false, subtasks: [] };

/** `drafts` are those that are being saved together. They come before the live versions. */
export function finderOf(definitions: ProjectDefinitions, drafts: readonly Draft[] = []): Finder {
  return async (reference) => {
    const reading = drafts.find(({ kind, name }) => kind === 'workflow' && name === reference)?.reading;
    if (!reading) {
      const found = await findStored(reference, definitions);
      return found && workflowOf(found);
    }
    if ('problem' in reading) return UNSOUND;
    const { name, ...fields } = reading.fields;
    const compiled = compileWorkflow(fields);
    return 'workflow' in compiled ? compiled.workflow : UNSOUND;
  };
}
