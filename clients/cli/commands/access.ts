/** Keys, projects and the audit log. */
import { MusterError } from '../../../shared/errors.js';
import { MusterClientError, type AuditEntry, type IssuedKey, type Key } from '../../sdk/index.js';
import { withConnection, type ClientFlags } from '../connection.js';
import { EXIT } from '../exit.js';
import { describeHolder } from '../holder.js';
import type { Host } from '../host.js';
import { describeDays, shorten, toSeconds } from '../output/format.js';
import { take } from '../output/list.js';
import { print, printJson, say } from '../output/terminal.js';
import { report, reportList } from './report.js';

interface KeyFlags extends ClientFlags {
  readonly role: Key['role'];
  readonly expires?: string;
  readonly rateLimit?: number;
  readonly project?: string;
}

export function createKey(host: Host, flags: KeyFlags, name: string): Promise<number> {
  const { role, expires: expires_at, rateLimit: requests_per_minute, project } = flags;
  const request = { name, role, expires_at, requests_per_minute };
  return withConnection(host, flags, 'look', async ({ client }) => {
    const key = await (project ? client.createProjectKey(project, request) : client.createKey(request));
    return reveal(flags, key, key);
  });
}

export function createProject(host: Host, flags: ClientFlags, name: string): Promise<number> {
  return withConnection(host, flags, 'look', async ({ client }) => {
    const project = await client.createProject({ name }).catch((cause: unknown) => {
      if (!(cause instanceof MusterClientError) || cause.code !== 'wrong_state') throw cause;
      const command = `muster keys create NAME --role admin --project ${name}`;
      throw new MusterError('wrong_state', `The project ${name} exists. For a key to it: ${command}`, {
        cause,
      });
    });
    return reveal(flags, project.key, project);
  });
}

/** The secret is alone on stdout, so that a script can take it with `$(...)`. */
async function reveal({ json }: ClientFlags, key: IssuedKey, reply: object): Promise<number> {
  say(`Made ${key.id}: ${describeHolder(key)}. Its secret, for MUSTER_API_KEY, is shown only this once.`);
  await (json ? printJson(reply) : print(key.secret));
  return EXIT.ok;
}

export function listKeys(host: Host, flags: ClientFlags): Promise<number> {
  return reportList(host, flags, (client) => take(Infinity, (page) => client.iterateKeys(page)), {
    headings: ['KEY', 'NAME', 'ROLE', 'PER MINUTE', 'STATUS'],
    rowOf: (key) => [
      key.id,
      shorten(key.name, 40),
      key.role,
      String(key.requests_per_minute ?? ''),
      statusOf(key),
    ],
    ifEmpty: 'No key has been made for this project. Make one with: muster keys create NAME',
  });
}

function statusOf({ revoked_at, expires_at }: Key): string {
  if (revoked_at) return `revoked ${toSeconds(revoked_at)}`;
  if (!expires_at) return 'active';
  return `${Date.parse(expires_at) > Date.now() ? 'active until' : 'expired'} ${toSeconds(expires_at)}`;
}

export function revokeKey(host: Host, flags: ClientFlags, id: string): Promise<number> {
  // A secret would end up in the URL, and so in the logs.
  if (!/^key_[0-9a-f]+$/.test(id)) {
    throw new MusterError('invalid_input', 'Give the id of the key, as "muster keys list" shows it.');
  }
  return report(
    host,
    flags,
    (client) => client.revokeKey(id),
    (key) => `${key.id} (${shorten(key.name, 40)}) is revoked.`,
  );
}

export function listProjects(host: Host, flags: ClientFlags): Promise<number> {
  return reportList(host, flags, (client) => take(Infinity, (page) => client.iterateProjects(page)), {
    headings: ['PROJECT', 'ARCHIVES', 'DELETES'],
    rowOf: ({ name, retention }) => [
      name,
      describeDays(retention.archive_after_days),
      describeDays(retention.delete_after_days),
    ],
    ifEmpty: 'There are no projects.',
  });
}

export function audit(host: Host, flags: ClientFlags & { readonly limit: number }): Promise<number> {
  return reportList(host, flags, (client) => take(flags.limit, (page) => client.iterateAudit(page)), {
    headings: ['AT', 'KEY', 'NAME', 'ACTION', 'STATUS', 'ON'],
    rowOf: (entry) => [
      toSeconds(entry.at),
      entry.key?.id ?? 'agent',
      shorten(entry.key?.name ?? String(entry.fields.agent), 30),
      entry.action,
      String(entry.status ?? 'unknown'),
      subjectOf(entry),
    ],
    ifEmpty: 'Nothing has been changed in this project yet.',
  });
}

function subjectOf({ target, result_id, fields }: AuditEntry): string {
  // A project has a name, and no id.
  const result = result_id ?? [fields.name, fields.tool].find((name) => typeof name === 'string') ?? '';
  return [...new Set([...Object.values(target), result])].join(' ');
}
