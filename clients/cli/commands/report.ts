import type { MusterClient } from '../../sdk/index.js';
import { withConnection, type ClientFlags } from '../connection.js';
import { EXIT } from '../exit.js';
import type { Host } from '../host.js';
import { print, printJson } from '../output/terminal.js';

/** Makes one call, and prints its answer: as JSON, or as `describe` words it. */
export function report<Result>(
  host: Host,
  flags: ClientFlags,
  call: (client: MusterClient) => Promise<Result>,
  describe: (result: Result) => string,
): Promise<number> {
  return withConnection(host, flags, 'look', async ({ client }) => {
    const result = await call(client);
    await (flags.json ? printJson(result) : print(describe(result)));
    return EXIT.ok;
  });
}
