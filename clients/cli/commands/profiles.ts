import { MusterError } from '../../../shared/errors.js';
import { readSettings, type ClientFlags } from '../connection.js';
import { EXIT } from '../exit.js';
import type { Host } from '../host.js';
import { printList } from '../output/list.js';
import { confirm, say } from '../output/terminal.js';
import {
  currentProfileName,
  LOCAL_PROFILE,
  profileNames,
  readProfile,
  removeProfile,
  useProfile,
} from '../profile.js';
import { describeStack } from '../stack.js';

export async function list(_: Host, flags: ClientFlags): Promise<number> {
  const chosen = readSettings().profile ?? currentProfileName();
  const items = [...new Set([LOCAL_PROFILE, ...profileNames()])].map((name) => {
    const { url = null, stack = null } = readProfile(name) ?? {};
    return { name, current: name === chosen, url, stack };
  });
  await printList(flags, items, {
    headings: ['', 'PROFILE', 'URL', ''],
    rowOf: ({ name, current, url, stack }) => [
      current ? '*' : '',
      name,
      url ?? 'this machine',
      stack ? describeStack(stack) : '',
    ],
    ifEmpty: '',
  });
  return EXIT.ok;
}

export async function use(_: Host, flags: ClientFlags, name: string): Promise<number> {
  const { url, profile } = readSettings();
  useProfile(name);
  await confirm(flags, { profile: name }, `Commands now use the profile "${name}".`);
  if (url ?? profile) say(`${url ? 'MUSTER_URL' : 'MUSTER_PROFILE'} is set, and comes before it.`, 'yellow');
  return EXIT.ok;
}

export async function remove(_: Host, flags: ClientFlags, name: string): Promise<number> {
  if (name === LOCAL_PROFILE)
    throw new MusterError('invalid_input', `"${name}" stands for this machine, and cannot be removed.`);
  removeProfile(name);
  await confirm(flags, { removed: name }, `Removed the profile "${name}". Its key is not revoked.`);
  return EXIT.ok;
}
