/** The deployments that `muster login` saved. Each is a file of its own, so two logins at once cannot undo each other. */
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { decodeText } from '../../shared/decode-text.js';
import { MusterError } from '../../shared/errors.js';
import { readInput } from './input/files.js';

const optional = z.string().optional();
export const profileSchema = z.object({
  version: z.literal(1),
  url: z.url(),
  key: z.string(),
  /** Where the URL and the key were found, unless they were given. */
  stack: z
    .object({ name: z.string(), construct: optional, region: optional, aws_profile: optional })
    .optional(),
});

export type Profile = Omit<z.infer<typeof profileSchema>, 'version'>;

/** Stands for this machine, and is never saved. */
export const LOCAL_PROFILE = 'local';

const NAME = /^[a-z0-9][a-z0-9_-]{0,39}$/;

const folder = (): string => join(homedir(), '.muster', 'profiles');
const currentPath = (): string => join(folder(), 'current');
const readText = (path: string): string => decodeText(readInput(path), path);

export function profilePath(name: string): string {
  if (NAME.test(name)) return join(folder(), `${name}.json`);
  const rule = 'Use up to 40 lower-case letters, digits, "-" and "_".';
  throw new MusterError('invalid_input', `${JSON.stringify(name)} cannot name a profile. ${rule}`);
}

function writePrivately(path: string, text: string): void {
  const draft = `${path}.${process.pid}`;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  // A new file takes the private mode, where one that is written over would keep its own.
  writeFileSync(draft, `${text}\n`, { mode: 0o600 });
  renameSync(draft, path);
}

export function profileNames(): string[] {
  const files = existsSync(folder()) ? readdirSync(folder()) : [];
  return files
    .flatMap((file) => /^(.*)\.json$/.exec(file)?.[1] ?? [])
    .filter((name) => NAME.test(name))
    .sort();
}

/** The profile that a command takes when none is named. */
export function currentProfileName(): string {
  return (existsSync(currentPath()) && readText(currentPath()).trim()) || LOCAL_PROFILE;
}

/** Gives undefined for this machine. A profile that is missing is an error, lest work go where it was not meant to. */
export function readProfile(name: string): Profile | undefined {
  if (name === LOCAL_PROFILE) return undefined;
  const path = profilePath(name);
  if (!existsSync(path)) throw missing(name);
  const text = readText(path);
  try {
    return profileSchema.parse(JSON.parse(text));
  } catch {
    // The parser's own message is left out: it could quote the key.
    const remedy = `Run "muster login --profile ${name}" again, or "muster profiles remove ${name}".`;
    throw new MusterError('bad_settings', `${path} is damaged, or is from a newer Muster. ${remedy}`);
  }
}

function missing(name: string): MusterError {
  const choice = [LOCAL_PROFILE, ...profileNames()].join(', ');
  const remedy = `Choose one of ${choice}, or run "muster login --profile ${name}".`;
  return new MusterError('bad_settings', `There is no profile "${name}". ${remedy}`);
}

export function useProfile(name: string): void {
  readProfile(name);
  writePrivately(currentPath(), name);
}

/** It also becomes the current one. */
export function saveProfile(name: string, profile: Profile): void {
  writePrivately(profilePath(name), JSON.stringify({ version: 1, ...profile }, null, 2));
  useProfile(name);
}

export function removeProfile(name: string): void {
  const path = profilePath(name);
  if (currentProfileName() === name) rmSync(currentPath(), { force: true });
  else if (!existsSync(path)) throw missing(name);
  rmSync(path, { force: true });
}

export function isSameUrl(one: string, other: string): boolean {
  const plain = (url: string): string => new URL(url).href.replace(/\/+$/, '');
  return plain(one) === plain(other);
}
