/** The deployment's MCP servers. In AWS an agent's function may read these records, but not write them. */
import { keys } from '../core/keys.js';
import { readPage, type Page, type PageQuery } from '../core/pages.js';
import { updateRecord } from '../core/update-record.js';
import { decodeRecord } from '../core/versions.js';
import type { RecordKey, Records } from '../ports/storage.js';
import type { ServerSettings } from './server.js';

export interface Server {
  readonly name: string;
  readonly settings: ServerSettings;
}

const keyOf = (name: string): RecordKey => ({ partition: keys.mcpServers, sort: name });

export async function readServer(records: Records, name: string): Promise<Server | undefined> {
  const record = await records.get(keyOf(name));
  return record && (decodeRecord(record.body) as Server);
}

export async function saveServer(records: Records, server: Server): Promise<void> {
  await updateRecord(records, keyOf(server.name), () => server);
}

export function deleteServer(records: Records, name: string): Promise<void> {
  return records.delete(keyOf(name));
}

export function listServers(
  records: Records,
  query: PageQuery,
  isShown: (server: Server) => boolean,
): Promise<Page<Server>> {
  return readPage(records, keys.mcpServers, { ...query, descending: false }, ({ body }) => {
    const server = decodeRecord(body) as Server;
    return isShown(server) ? server : undefined;
  });
}
