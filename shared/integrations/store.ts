/** A project's integrations. In AWS the publisher's function may read these records, but not write them. */
import { keys } from '../core/keys.js';
import { updateRecord } from '../core/update-record.js';
import { decodeRecord } from '../core/versions.js';
import { MusterError } from '../errors.js';
import type { RecordKey, Records } from '../ports/storage.js';
import type { Integration } from './integration.js';

const keyOf = (project: string, name: string): RecordKey => ({
  partition: keys.integrations(project),
  sort: name,
});

function decode(body: string): Integration {
  const { v, ...integration } = decodeRecord(body) as Integration & { v: number };
  return integration;
}

export async function readIntegration(
  records: Records,
  project: string,
  name: string,
): Promise<Integration | undefined> {
  const record = await records.get(keyOf(project, name));
  return record && decode(record.body);
}

export function missingIntegration(name: string): string {
  return `This project has no integration ${JSON.stringify(name)}. An admin adds one with \`muster integrations add\`.`;
}

export async function requireIntegration(
  records: Records,
  project: string,
  name: string,
): Promise<Integration> {
  const integration = await readIntegration(records, project, name);
  if (!integration) throw new MusterError('not_found', missingIntegration(name));
  return integration;
}

/** All of them, by name. There are at most `MAX_INTEGRATIONS`. */
export async function listIntegrations(records: Records, project: string): Promise<Integration[]> {
  return (await records.query(keys.integrations(project))).map(({ body }) => decode(body));
}

export async function saveIntegration(
  records: Records,
  project: string,
  integration: Integration,
): Promise<void> {
  await updateRecord(records, keyOf(project, integration.name), () => integration);
}

export function deleteIntegration(records: Records, project: string, name: string): Promise<void> {
  return records.delete(keyOf(project, name));
}
