import { MusterError } from '../../../shared/errors.js';
import { parseSettings, readEnvironment } from '../../../shared/settings.js';
import { MusterClient } from '../../sdk/index.js';
import { EXIT, interruption } from '../exit.js';
import type { Host } from '../host.js';
import { ask, canAsk } from '../input/prompt.js';
import { say } from '../output/terminal.js';
import { profilePath, removeProfile, saveProfile } from '../profile.js';

export async function login(_host: Host, { url }: { url: string }): Promise<number> {
  const settings = parseSettings(readEnvironment());
  const key = settings.apiKey ?? (canAsk() ? await ask('API key: ', { secret: true }) : undefined);
  if (interruption().aborted) return interruption().reason as number;
  if (!key) throw new MusterError('bad_settings', 'No key was given. Set MUSTER_API_KEY, or use a terminal.');

  const { items } = await new MusterClient({ url, apiKey: key }).listTasks({ limit: 1 });
  if (!Array.isArray(items))
    throw new MusterError('bad_settings', `${url} is not Muster's API. Check the URL.`);
  saveProfile({ url, key });
  say(`Logged in to ${url}. The key is saved in ${profilePath()}`);
  if (settings.url && settings.url !== url) say('MUSTER_URL is set, and comes before the profile.', 'yellow');
  return EXIT.ok;
}

export function logout(): Promise<number> {
  say(removeProfile() ? 'Logged out.' : 'No profile is saved.');
  return Promise.resolve(EXIT.ok);
}
