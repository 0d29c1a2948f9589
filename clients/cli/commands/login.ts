import { MusterError } from '../../../shared/errors.js';
import type { Settings } from '../../../shared/settings.js';
import { MusterClient } from '../../sdk/index.js';
import { readSettings, type ClientFlags } from '../connection.js';
import { EXIT, interruption } from '../exit.js';
import { describeHolder, holderOf } from '../holder.js';
import type { Host } from '../host.js';
import { ask, canAsk } from '../input/prompt.js';
import { confirm, say } from '../output/terminal.js';
import {
  currentProfileName,
  isSameUrl,
  LOCAL_PROFILE,
  profilePath,
  removeProfile,
  saveProfile,
  type Profile,
} from '../profile.js';
import { addressOf, describeStack, type StackFlags } from '../stack.js';

export async function login(host: Host, flags: StackFlags & { readonly url?: string }): Promise<number> {
  const settings = readSettings();
  const name = flags.profile ?? settings.profile ?? 'default';
  const path = profilePath(name);
  if (name === LOCAL_PROFILE)
    throw new MusterError(
      'invalid_input',
      `"${name}" stands for this machine. Give another name, with --profile.`,
    );
  const profile = flags.url === undefined ? await fromStack(host, flags) : await fromUrl(flags.url, settings);
  const { url, key, stack } = profile;

  const holder = await holderOf(new MusterClient({ url, apiKey: key }));
  saveProfile(name, profile);
  await confirm(
    flags,
    { profile: name, url, key: holder },
    `Logged in to ${url}${stack ? `, ${describeStack(stack)}` : ''}, as ${describeHolder(holder)}.`,
  );
  say(`The key is saved in ${path}, and commands now use the profile "${name}".`, 'dim');
  for (const variable of settingsOver(name, profile, settings)) {
    say(
      `${variable} is set, and comes before the profile. Remove it from the environment and .env.`,
      'yellow',
    );
  }
  return EXIT.ok;
}

async function fromStack(host: Host, flags: StackFlags): Promise<Profile> {
  const { address, url, readAdminKey } = await host.openStack(addressOf(flags));
  return { url, key: await readAdminKey(), stack: address };
}

async function fromUrl(url: string, { apiKey }: Settings): Promise<Profile> {
  const key = apiKey ?? (canAsk() ? await ask('API key: ', { secret: true }) : undefined);
  interruption().throwIfAborted();
  if (!key) throw new MusterError('bad_settings', 'No key was given. Set MUSTER_API_KEY, or use a terminal.');
  return { url, key };
}

function settingsOver(name: string, profile: Profile, settings: Settings): string[] {
  const { localMode, url, apiKey } = settings;
  return [
    ...((settings.profile ?? name) === name ? [] : ['MUSTER_PROFILE']),
    ...(localMode ? ['LOCAL_MODE'] : []),
    ...(url && !isSameUrl(url, profile.url) ? ['MUSTER_URL'] : []),
    ...(apiKey && apiKey !== profile.key ? ['MUSTER_API_KEY'] : []),
  ];
}

export async function logout(_: Host, flags: ClientFlags): Promise<number> {
  const name = flags.profile ?? readSettings().profile ?? currentProfileName();
  const removed = name === LOCAL_PROFILE ? null : name;
  if (removed) removeProfile(removed);
  await confirm(
    flags,
    { removed },
    removed ? `Logged out of the profile "${name}".` : 'No saved profile is in use.',
  );
  return EXIT.ok;
}
