import type { Command } from 'commander';
import { placeOf, type Offer } from '../completion/offers.js';
import { SCRIPTS, type Shell } from '../completion/scripts.js';
import { EXIT } from '../exit.js';
import type { Host } from '../host.js';
import { oneLine, print } from '../output/terminal.js';

const LOOKED_UP = ['task', 'subtask', 'escalation', 'profile'];
/** Bash puts an offer on the command line unquoted. */
const PLAIN_WORD = /^[\w.-]+$/;

export async function completion(_host: Host, _flags: object, shell: Shell): Promise<number> {
  await print(SCRIPTS[shell]);
  return EXIT.ok;
}

/** Prints a line for each offer: the word, a tab, and what it is. */
export async function complete(host: Host, program: Command, words: readonly string[]): Promise<void> {
  const place = placeOf(program, words);
  const wanted = place.wants.find((name) => LOOKED_UP.includes(name));
  const offers: readonly Offer[] = wanted
    ? await (await import('../completion/look-up.js')).lookUp(host, wanted, place).catch(() => [])
    : place.offers;
  const lines = offers
    .filter(({ value }) => PLAIN_WORD.test(value) && value.startsWith(words.at(-1) ?? ''))
    .map(({ value, description }) => (description ? `${value}\t${oneLine(description)}` : value));
  if (lines.length > 0) await print(lines.join('\n'));
}
