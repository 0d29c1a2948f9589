import { examine, type Diagnosis } from '../diagnostics/diagnosis.js';
import type { Records } from '../ports/storage.js';
import type { Desk, Named } from './desk.js';
import { listIntegrations } from './store.js';

export function examineIntegration(desk: Desk, named: Named): Promise<Diagnosis> {
  const remedy = "Ask again. In AWS, read the publisher function's log.";
  return examine(`integration ${named.name}`, remedy, () => desk.check(named));
}

export async function examineIntegrations(
  records: Records,
  desk: Desk,
  project: string,
): Promise<Diagnosis[]> {
  const all = await listIntegrations(records, project);
  return Promise.all(all.map(({ name }) => examineIntegration(desk, { project, name })));
}
