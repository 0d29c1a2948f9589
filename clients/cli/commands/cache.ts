import { MusterError } from '../../../shared/errors.js';
import type { Cache } from '../../sdk/index.js';
import type { ClientFlags } from '../connection.js';
import type { Host } from '../host.js';
import { columns, describeBytes } from '../output/format.js';
import { describeSaved } from '../output/saved.js';
import { report } from './report.js';

type Kind = Cache['items'][number]['kind'];

interface SetFlags extends ClientFlags {
  readonly on?: true;
  readonly off?: true;
  readonly maxEntries?: number;
  readonly maxSize?: number;
  readonly maxAge?: number;
}

function describeSpan(seconds: number): string {
  const units = Object.entries({ d: 86_400, h: 3_600, m: 60 });
  const [unit, length] = units.find(([, whole]) => seconds % whole === 0) ?? ['s', 1];
  return `${seconds / length}${unit}`;
}

function describeCache({ items, saved }: Cache): string {
  const rows = items.map((cache) => [
    cache.kind,
    cache.enabled ? 'on' : 'off',
    `${cache.entries} of ${cache.max_entries}`,
    `${describeBytes(cache.bytes)} of ${describeBytes(cache.max_bytes)}`,
    describeSpan(cache.max_age_seconds),
    String(cache.saved.hits),
    String(cache.misses),
  ]);
  const headings = ['CACHE', 'STATE', 'ENTRIES', 'SIZE', 'MAX AGE', 'HITS', 'MISSES'];
  return [...columns([headings, ...rows]), '', `${describeSaved(saved)}.`].join('\n');
}

export function show(host: Host, flags: ClientFlags): Promise<number> {
  return report(host, flags, (client) => client.getCache(), describeCache);
}

export function set(host: Host, flags: SetFlags, kind: Kind): Promise<number> {
  if (flags.on && flags.off) throw new MusterError('invalid_input', 'Give --on or --off, not both.');
  const change = {
    enabled: flags.off ? false : flags.on,
    max_entries: flags.maxEntries,
    max_bytes: flags.maxSize,
    max_age_seconds: flags.maxAge,
  };
  if (Object.values(change).every((value) => value === undefined))
    throw new MusterError('invalid_input', `Say what to change, as in: muster cache set ${kind} --on`);
  return report(host, flags, (client) => client.setCache({ [kind]: change }), describeCache);
}

export function clear(host: Host, flags: ClientFlags, kind?: Kind): Promise<number> {
  return report(host, flags, (client) => client.clearCache({ kind }), describeCache);
}
