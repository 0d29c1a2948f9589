/** The shared context: the project's, or with `--task` one task's. */
import { contextKeySchema } from '../../../shared/context/entry.js';
import { invalidInput, problemsOf } from '../../../shared/errors.js';
import type { MusterClient } from '../../sdk/index.js';
import type { ClientFlags } from '../connection.js';
import type { Host } from '../host.js';
import { shorten, toSeconds } from '../output/format.js';
import { take } from '../output/list.js';
import { print, printJson, printOutput } from '../output/terminal.js';
import { reportList, withClient } from './report.js';

interface ContextFlags extends ClientFlags {
  readonly task?: string;
  readonly ifVersion?: number;
}

function withKey(
  host: Host,
  flags: ContextFlags,
  key: string,
  use: (client: MusterClient) => Promise<void>,
): Promise<number> {
  const { error } = contextKeySchema.safeParse(key);
  if (error) throw invalidInput(problemsOf(error).map(({ message }) => ({ field: 'key', message })));
  return withClient(host, flags, use);
}

export function list(host: Host, flags: ContextFlags): Promise<number> {
  const { task } = flags;
  return reportList(
    host,
    flags,
    (client) =>
      take(Infinity, (page) => (task ? client.iterateTaskContext(task, page) : client.iterateContext(page))),
    {
      headings: ['KEY', 'VERSION', 'UPDATED', 'BY', 'VALUE'],
      rowOf: ({ key, version, updated_at, updated_by: by, value }) => [
        key,
        String(version),
        toSeconds(updated_at),
        'agent' in by ? `${by.agent} (${by.subtask_id})` : by.key_id,
        shorten(value, 60),
      ],
      ifEmpty: 'Nothing has been shared yet.',
    },
  );
}

export function get(host: Host, flags: ContextFlags, key: string): Promise<number> {
  return withKey(host, flags, key, async (client) => {
    const entry = await (flags.task ? client.getTaskContext(flags.task, key) : client.getContext(key));
    await (flags.json ? printJson(entry) : printOutput(entry.value));
  });
}

export function set(host: Host, flags: ContextFlags, key: string, value: string): Promise<number> {
  const body = { value, if_version: flags.ifVersion };
  return withKey(host, flags, key, async (client) => {
    const entry = await (flags.task
      ? client.setTaskContext(flags.task, key, body)
      : client.setContext(key, body));
    await (flags.json ? printJson(entry) : print(`${key} is at version ${entry.version}.`));
  });
}

export function remove(host: Host, flags: ContextFlags, key: string): Promise<number> {
  const query = { if_version: flags.ifVersion };
  return withKey(host, flags, key, async (client) => {
    const deletion = await (flags.task
      ? client.deleteTaskContext(flags.task, key, query)
      : client.deleteContext(key, query));
    await (flags.json ? printJson(deletion) : print(`${key} is deleted.`));
  });
}
