/** Refuses a webhook that could never work, when it is saved. */
import { promisify } from 'node:util';
import { setTimeout as sleep } from 'node:timers/promises';
import { CATALOGUE } from '../bus/catalogue/index.js';
import { quoted, suggest } from '../definitions/suggest.js';
import { guard, type Reach } from '../delivery/post.js';
import { hasCode, invalidInput, type Problem } from '../errors.js';
import { bareHostOf } from '../web/allowed-hosts.js';
import { isForWebhooks } from './events.js';

const LOOKUP_MS = 2_000;
const TYPES = [...CATALOGUE.keys()].filter(isForWebhooks);
const FILTERS = ['*', ...new Set(TYPES.map((type) => type.replace(/\..*/, '.*'))), ...TYPES];

/** A name that does not resolve yet is let through, since every delivery is guarded again. */
async function objectionTo(address: string, reach: Reach): Promise<string | undefined> {
  if (!/^https?:\/\/\S+$/i.test(address) || !URL.canParse(address))
    return 'give a whole URL, such as https://example.com/hooks/muster';
  const url = new URL(address);
  if (url.username || url.password)
    return 'leave out the name and password: the signature shows who is calling';
  try {
    const lookUp = promisify(guard(url, reach));
    const found = lookUp(bareHostOf(url), { all: true });
    await Promise.race([found, sleep(LOOKUP_MS, undefined, { ref: false })]);
  } catch (error) {
    if (hasCode(error, 'forbidden')) return error.message;
  }
  return undefined;
}

export async function checkWebhook(
  {
    url,
    events = [],
  }: { readonly url?: string | undefined; readonly events?: readonly string[] | undefined },
  reach: Reach,
): Promise<void> {
  const objection = url === undefined ? undefined : await objectionTo(url, reach);
  const problems: Problem[] = objection ? [{ field: 'url', message: objection }] : [];
  for (const [index, filter] of events.entries()) {
    if (FILTERS.includes(filter)) continue;
    const message = `there is no event ${quoted(filter)}: ${suggest(filter, FILTERS)}`;
    problems.push({ field: `events[${index}]`, message });
  }
  if (problems.length > 0) throw invalidInput(problems);
}
