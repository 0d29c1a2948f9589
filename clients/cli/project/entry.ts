/** What a folder, a revision or an archive was found to hold, before it is decided what to send. */
import { posix } from 'node:path';

export interface FileEntry {
  readonly kind: 'file';
  readonly path: string;
  readonly bytes: number;
  readonly executable: boolean;
  /** Whether git holds it, which shows that it is meant to be shared. */
  readonly tracked: boolean;
  readonly read: () => Promise<Buffer> | Buffer;
}

export interface LinkEntry {
  readonly kind: 'link';
  readonly path: string;
  /** Relative to the link's folder, or absolute. */
  readonly target: string;
}

export interface Omission {
  readonly kind: 'omission';
  readonly path: string;
  /** Follows "Left out, as". */
  readonly reason: string;
}

export type Entry = FileEntry | LinkEntry | Omission;

export interface Listing {
  readonly entries: readonly Entry[];
  readonly commit?: string | undefined;
}

/** On POSIX or on Windows. */
const ABSOLUTE = /^([/\\]|[A-Za-z]:)/;

export const omit = (path: string, reason: string): Omission => ({ kind: 'omission', path, reason });

export function leavesRoot(path: string): boolean {
  return ABSOLUTE.test(path) || /^\.\.(\/|$)/.test(posix.normalize(path.replaceAll('\\', '/')));
}

/** The path in the project that a link names, or undefined if it leads out. */
export function destinationOf({ path, target }: LinkEntry): string | undefined {
  const destination = posix.join(posix.dirname(path), target);
  return ABSOLUTE.test(target) || leavesRoot(destination) ? undefined : destination;
}
