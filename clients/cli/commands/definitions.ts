/** `muster agents`, `muster templates` and `muster workflows`, which work alike. */
import { idOf, NOUNS, type Kind } from '../../../shared/definitions/entry.js';
import type { MusterClient } from '../../sdk/index.js';
import { itemsOf } from '../../sdk/methods.js';
import type { ClientFlags } from '../connection.js';
import type { Host } from '../host.js';
import { shorten } from '../output/format.js';
import { printList, take } from '../output/list.js';
import { print, printJson } from '../output/terminal.js';
import { withClient } from './report.js';

const MAX_DESCRIPTION_SHOWN = 70;

type Command<Flags, Arguments extends unknown[]> = (
  host: Host,
  flags: ClientFlags & Flags,
  ...args: Arguments
) => Promise<number>;

function command<Flags, Arguments extends unknown[]>(
  act: (client: MusterClient, flags: ClientFlags & Flags, ...args: Arguments) => Promise<void>,
): Command<Flags, Arguments> {
  return (host, flags, ...args) => withClient(host, flags, (client) => act(client, flags, ...args));
}

const show = ({ json }: ClientFlags, value: unknown, text: string): Promise<void> =>
  json ? printJson(value) : print(text);

const listAgents = command(async (client, flags: ClientFlags) => {
  await printList(flags, await take(Infinity, (page) => client.iterateAgents(page)), {
    headings: ['NAME', 'VERSION', 'ORIGIN', 'ROLE', 'DESCRIPTION'],
    rowOf: ({ name, version, origin, role, description = '' }) => [
      name,
      String(version),
      origin,
      role,
      shorten(description, MAX_DESCRIPTION_SHOWN),
    ],
    ifEmpty: 'There are no agents.',
  });
});

const listTemplates = command(async (client, flags: ClientFlags) => {
  await printList(flags, await take(Infinity, (page) => client.iterateTemplates(page)), {
    headings: ['NAME', 'VERSION', 'ORIGIN'],
    rowOf: ({ name, version, origin }) => [name, String(version), origin],
    ifEmpty: 'There are no templates.',
  });
});

const listWorkflows = command(async (client, flags: ClientFlags) => {
  await printList(flags, await take(Infinity, (page) => client.iterateWorkflows(page)), {
    headings: ['NAME', 'VERSION', 'ORIGIN', 'DESCRIPTION'],
    rowOf: ({ name, version, origin, description = '' }) => [
      name,
      String(version),
      origin,
      shorten(description, MAX_DESCRIPTION_SHOWN),
    ],
    ifEmpty: 'There are no workflows.',
  });
});

const LISTS = { agent: listAgents, template: listTemplates, workflow: listWorkflows };

export type Action = 'list' | 'show' | 'versions' | 'diff' | 'restore' | 'remove';

export function commandsFor(kind: Kind): Record<Action, Command<never, never[]>> {
  const noun = NOUNS[kind];
  return {
    list: LISTS[kind],
    show: command(
      async (client, flags: ClientFlags & { task?: string }, name: string, version: number | undefined) => {
        const found = await (version === undefined
          ? client[`get${noun}`](name, { task_id: flags.task })
          : client[`get${noun}Version`](name, version));
        await show(flags, found, found.source.trimEnd());
      },
    ),
    versions: command(async (client, flags: ClientFlags, name: string) => {
      const all = (page: { limit: number }) =>
        itemsOf((cursor) => client[`list${noun}Versions`](name, { ...page, cursor }), undefined);
      await printList(flags, await take(Infinity, all), {
        headings: ['VERSION', 'CREATED', 'BY'],
        rowOf: ({ version, created_at, created_by }) => [
          String(version),
          created_at ?? '',
          created_by?.name ?? 'built in',
        ],
        ifEmpty: 'It has no versions.',
      });
    }),
    diff: command(
      async (client, flags: ClientFlags, name: string, from: number | undefined, to: number | undefined) => {
        const result = await client[`diff${noun}`](name, { from, to });
        await show(
          flags,
          result,
          result.diff.trimEnd() || `Versions ${result.from} and ${result.to} mean the same.`,
        );
      },
    ),
    restore: command(async (client, flags: ClientFlags, name: string, version: number) => {
      const live = await client[`restore${noun}`](name, { version });
      await show(
        flags,
        live,
        `The ${idOf({ kind, name })} is as it was at version ${version}. That is now version ${live.version}.`,
      );
    }),
    remove: command(async (client, flags: ClientFlags, name: string) => {
      const removal = await client[`delete${noun}`](name);
      await show(
        flags,
        removal,
        `The ${idOf({ kind, name })} is ${removal.built_in ? 'the built-in one again' : 'removed'}.`,
      );
    }),
  };
}
