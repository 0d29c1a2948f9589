/** The shapes of a command that needs no agent to run. */

import type { MusterClient } from '../../sdk/index.js';
import { withConnection, type ClientFlags } from '../connection.js';
import { EXIT } from '../exit.js';
import type { Host } from '../host.js';
import { printList, type Layout } from '../output/list.js';
import { print, printJson } from '../output/terminal.js';

type Call<Result> = (client: MusterClient) => Promise<Result>;

/** For a command that does its own printing, and has succeeded unless it throws. */
export function withClient(host: Host, flags: ClientFlags, act: Call<void>): Promise<number> {
  return withConnection(host, flags, 'look', async ({ client }) => {
    await act(client);
    return EXIT.ok;
  });
}

/** Prints what a call gives: as JSON, or as `describe` words it. */
export function report<Result>(
  host: Host,
  flags: ClientFlags,
  call: Call<Result>,
  describe: (result: Result) => string,
): Promise<number> {
  return withClient(host, flags, async (client) => {
    const result = await call(client);
    await (flags.json ? printJson(result) : print(describe(result)));
  });
}

/** Prints the items that a call gives: as JSON, or as a table. */
export function reportList<Item>(
  host: Host,
  flags: ClientFlags,
  call: Call<readonly Item[]>,
  layout: Layout<Item>,
): Promise<number> {
  return withClient(host, flags, async (client) => printList(flags, await call(client), layout));
}
