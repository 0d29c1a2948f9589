/** `muster agents` and `muster templates`, which work alike. */
import { statSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { DEFINITION_LIMITS, idOf, type Kind } from '../../../shared/definitions/entry.js';
import { readDefinitionFile, scanFolder, type DefinitionFile } from '../../../shared/definitions/folder.js';
import { MusterError } from '../../../shared/errors.js';
import { MusterClientError, type MusterClient } from '../../sdk/index.js';
import { itemsOf } from '../../sdk/methods.js';
import { withConnection, type ClientFlags } from '../connection.js';
import { sayProblems, sayPushed } from '../definitions/output.js';
import { EXIT } from '../exit.js';
import type { Host } from '../host.js';
import { shorten } from '../output/format.js';
import { printList, take } from '../output/list.js';
import { print, printJson, say } from '../output/terminal.js';

const NOUNS = { agent: 'Agent', template: 'Template', workflow: 'Workflow' } as const;
const MAX_DESCRIPTION_SHOWN = 70;

function filesAt(path: string): { folder: string; files: DefinitionFile[] } {
  if (statSync(path, { throwIfNoEntry: false })?.isFile()) {
    const isTemplate = basename(dirname(resolve(path))) === 'templates';
    const folder = isTemplate ? resolve(path, '../..') : dirname(path);
    return {
      folder,
      files: [readDefinitionFile(folder, `${isTemplate ? 'templates/' : ''}${basename(path)}`)],
    };
  }
  const paths = [...(scanFolder(path)?.keys() ?? [])];
  if (paths.length === 0)
    throw new MusterError(
      'invalid_input',
      `There is no .yaml, .json or .md file in ${path}. Give a folder of agents, or one file.`,
    );
  if (paths.length > DEFINITION_LIMITS.filesAtOnce)
    throw new MusterError(
      'invalid_input',
      `${path} has ${paths.length} files, and one push takes ${DEFINITION_LIMITS.filesAtOnce}. Split the folder.`,
    );
  return { folder: path, files: paths.map((file) => readDefinitionFile(path, file)) };
}

export function push(
  host: Host,
  flags: ClientFlags & { prune?: boolean; dryRun?: boolean },
  path: string,
): Promise<number> {
  const { folder, files } = filesAt(path);
  return withConnection(host, flags, 'look', async ({ client }) => {
    try {
      const result = await client.pushDefinitions({ files, prune: flags.prune, dry_run: flags.dryRun });
      if (flags.json) await printJson(result);
      else sayPushed(result, folder);
      if (flags.dryRun) say('That was a dry run, and nothing has changed.');
      else if (result.changes.every(({ outcome }) => outcome === 'unchanged')) say('Nothing has changed.');
      return EXIT.ok;
    } catch (cause) {
      if (!(cause instanceof MusterClientError) || cause.errors.length === 0) throw cause;
      sayProblems(cause.errors, folder);
      throw new MusterError('invalid_input', 'Nothing was stored. Mend these, and push again.', { cause });
    }
  });
}

type Command<Flags, Arguments extends unknown[]> = (
  host: Host,
  flags: ClientFlags & Flags,
  ...args: Arguments
) => Promise<number>;

function command<Flags, Arguments extends unknown[]>(
  act: (client: MusterClient, flags: ClientFlags & Flags, ...args: Arguments) => Promise<void>,
): Command<Flags, Arguments> {
  return (host, flags, ...args) =>
    withConnection(host, flags, 'look', ({ client }) => act(client, flags, ...args).then(() => EXIT.ok));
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

export type Action = 'list' | 'show' | 'versions' | 'diff' | 'restore' | 'remove';

export function commandsFor(kind: Kind): Record<Action, Command<never, never[]>> {
  const noun = NOUNS[kind];
  return {
    list: kind === 'agent' ? listAgents : listTemplates,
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
