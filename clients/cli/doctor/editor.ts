import { z } from 'zod';
import { ok } from '../../../shared/diagnostics/diagnosis.js';
import type { MusterClient } from '../../sdk/index.js';
import type { Report } from './report.js';

const REMEDY =
  "See that any proxy passes POST /mcp on, and read the server's log, or in AWS the api function's.";
const listingSchema = z.object({ result: z.object({ tools: z.array(z.unknown()).min(1) }) });

/** Asks `/mcp` for its tools, as an editor does. */
export async function examineEditorEndpoint(client: MusterClient, report: Report): Promise<void> {
  await report.attempt('editor', REMEDY, async () => {
    const reply = await client.sendMcpMessage({ jsonrpc: '2.0', id: 1, method: 'tools/list' });
    const { data } = listingSchema.safeParse(JSON.parse(/^data: (.*)/m.exec(reply)?.[1] ?? reply));
    if (!data) throw new Error('/mcp answered, but with no tools.');
    await report.add({
      name: 'editor',
      ...ok(`/mcp offers an editor's agent ${data.result.tools.length} tools.`),
    });
  });
}
