import { spawnSync } from 'node:child_process';
import { readFileSync, statSync } from 'node:fs';
import { parse } from 'dotenv';
import { decodeText } from './decode-text.js';
import { MusterError } from './errors.js';
import { MODEL_SETTING_NAMES } from './models/settings.js';
import { WEB_SETTING_NAMES } from './web/settings.js';

const FILE = '.env';

/** Settings that say where keys and code are sent, which programs run, or what confines them. */
function isSensitive(name: string): boolean {
  return (
    name.startsWith('MUSTER_') || [...MODEL_SETTING_NAMES, ...WEB_SETTING_NAMES].some((own) => own === name)
  );
}

/** Passed over, `muster_url` would send work to another deployment. Other names may be meant for other programs. */
function requireCapitals(names: readonly string[]): void {
  const name = names.find((each) => /^muster_/i.test(each) && !names.includes(each.toUpperCase()));
  if (name) throw new MusterError('bad_settings', `.env sets ${name}. Write it as ${name.toUpperCase()}.`);
}

function isTracked(): boolean {
  const question = ['-c', 'core.fsmonitor=false', 'ls-files', '--error-unmatch', FILE];
  return spawnSync('git', question, { stdio: 'ignore' }).status === 0;
}

/**
 * The process's variables, over those of `.env` in the working folder. One that git tracks may have come with a
 * stranger's project, so it throws `bad_settings` rather than let that steer the user's keys.
 */
export function readEnvironment(): Record<string, string> {
  const isThere = statSync(FILE, { throwIfNoEntry: false })?.isFile();
  const saved = isThere ? parse(decodeText(readFileSync(FILE), FILE)) : {};
  requireCapitals(Object.keys(saved));
  const sensitive = Object.keys(saved).filter(
    (name) => isSensitive(name) && saved[name]?.trim() && !(name in process.env),
  );
  if (sensitive.length > 0 && isTracked()) {
    throw new MusterError(
      'bad_settings',
      `.env sets ${sensitive.join(', ')}, but git tracks it, so someone else may have written it. ` +
        'If it is yours, run `git rm --cached .env`. Otherwise run Muster from another folder, and name this one with --repo.',
    );
  }
  return { ...saved, ...(process.env as Record<string, string>) };
}
