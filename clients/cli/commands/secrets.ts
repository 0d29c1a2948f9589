/** The keys of an AWS deployment's models and MCP servers. They go straight to Secrets Manager, and never through the API. */
import { readEnvironment } from '../../../shared/env-file.js';
import { parseSettings } from '../../../shared/settings.js';
import { EXIT } from '../exit.js';
import type { Host, Stack } from '../host.js';
import { isKeyName, parseKeyName, readKeyValue } from '../input/model-key.js';
import { confirm, print, printJson, say } from '../output/terminal.js';
import { chooseStack, describeStack, type StackFlags } from '../stack.js';

const DELAY = 'Functions see the change within two minutes.';

function stackOf(host: Host, flags: StackFlags): Promise<Stack> {
  // A bad key in `.env` must not stand in the way of storing a good one.
  const { MUSTER_URL, MUSTER_PROFILE, LOCAL_MODE } = readEnvironment();
  return chooseStack(host, flags, parseSettings({ MUSTER_URL, MUSTER_PROFILE, LOCAL_MODE }));
}

export async function set(
  host: Host,
  flags: StackFlags & { readonly fromEnv?: boolean },
  given: string,
): Promise<number> {
  const name = parseKeyName(given);
  const stack = await stackOf(host, flags);
  const { value, source } = await readKeyValue(name, flags.fromEnv ?? false);

  const where = describeStack(stack.address);
  const isChanged = await stack.changeModelKey({ name, value });
  await confirm(
    flags,
    { name, changed: isChanged },
    isChanged
      ? `Stored ${name}, from ${source}, in ${where}. ${DELAY}`
      : `${name} in ${where} already has the value from ${source}.`,
  );
  return EXIT.ok;
}

export async function list(host: Host, flags: StackFlags): Promise<number> {
  const stack = await stackOf(host, flags);
  const stored = await stack.listModelKeys();
  const names = stored.filter(isKeyName).sort();

  if (flags.json) await printJson(names);
  else if (names.length > 0) await print(names.join('\n'));
  else say(`No key is stored in ${describeStack(stack.address)}. Add one with: muster secrets set NAME`);
  if (stored.length > names.length) {
    say('The secret also has entries under other names, which Muster ignores.', 'yellow');
  }
  return EXIT.ok;
}

export async function remove(host: Host, flags: StackFlags, given: string): Promise<number> {
  const name = parseKeyName(given);
  const stack = await stackOf(host, flags);

  const where = describeStack(stack.address);
  const isChanged = await stack.changeModelKey({ name, value: undefined });
  await confirm(
    flags,
    { name, changed: isChanged },
    isChanged ? `Removed ${name} from ${where}. ${DELAY}` : `${name} is not stored in ${where}.`,
  );
  return EXIT.ok;
}
