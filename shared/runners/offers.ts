/** The project's list of work for runners. A line in it only points the way, and may be out of date. */
import { keys } from '../core/keys.js';
import { eachRecord } from '../core/pages.js';
import { decodeRecord, encodeRecord } from '../core/versions.js';
import { PRIORITY_LIMIT } from '../domain/limits.js';
import { derivedId } from '../hash.js';
import type { RecordKey, Records } from '../ports/storage.js';
import type { Needs } from './routing.js';
import type { Address } from './runs.js';

export type Offer = Address & { readonly needs: Needs; readonly priority: number; readonly at_ms: number } & (
    | { readonly run_id: string }
    /** No runner was there, so a person was asked this. */
    | { readonly question: string }
  );

export async function postOffer(records: Records, project: string, offer: Offer): Promise<void> {
  const rank = String(PRIORITY_LIMIT - offer.priority).padStart(7, '0');
  const sort = `${rank}#${offer.at_ms}#${derivedId(JSON.stringify(offer))}`;
  await records.put({ partition: keys.offers(project), sort, version: 1, body: encodeRecord({ offer }) });
}

/** By their tasks' priority, and then oldest first. */
export async function* eachOffer(
  records: Records,
  project: string,
): AsyncGenerator<{ key: RecordKey; offer: Offer }> {
  for await (const { body, version, ...key } of eachRecord(records, keys.offers(project)))
    yield { key, offer: (decodeRecord(body) as { offer: Offer }).offer };
}
