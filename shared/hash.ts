import { hash } from 'node:crypto';

export function sha256(data: string | Uint8Array): string {
  return hash('sha256', data);
}

/** A short name that is the same whenever its parts are. */
export function derivedId(...parts: readonly (string | number)[]): string {
  return sha256(JSON.stringify(parts)).slice(0, 24);
}
