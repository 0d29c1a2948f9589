import { MusterError } from '../errors.js';

/** The version, `v`, of everything that the core stores or sends: commits, records, workspaces and messages. */
export const FORMAT_VERSION = 1;

export function versioned<Value extends object>(value: Value): Value & { v: number } {
  return { v: FORMAT_VERSION, ...value };
}

/** Passes on a value that this release can read, and refuses one that a later release wrote. */
export function readable(value: unknown, what: string): unknown {
  const version = (value as { v?: unknown } | null)?.v;
  if (version === FORMAT_VERSION) return value;
  throw new MusterError(
    'unreadable_data',
    `The ${what} has format version ${JSON.stringify(version)}, and this release reads ${FORMAT_VERSION}. Upgrade Muster.`,
  );
}

export const encodeRecord = (value: object): string => JSON.stringify(versioned(value));
export const decodeRecord = (body: string): unknown => readable(JSON.parse(body), 'record');
