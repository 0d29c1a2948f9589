import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { decodeText } from '../shared/decode-text.js';

export function adminKeyPath(dataDir: string): string {
  return join(dataDir, 'admin-key');
}

function readAdminKey(dataDir: string): string | undefined {
  const path = adminKeyPath(dataDir);
  return (existsSync(path) && decodeText(readFileSync(path), path).trim()) || undefined;
}

/** The data folder's admin key, which is made on first use. Only the folder's owner may call this. */
export function adminKeyOf(dataDir: string): string {
  const saved = readAdminKey(dataDir);
  if (saved) return saved;
  const key = `muster_${randomBytes(24).toString('base64url')}`;
  writeFileSync(adminKeyPath(dataDir), `${key}\n`, { mode: 0o600, flush: true });
  return key;
}
