import type { PublicEvent } from '../core/public-events.js';
import { excerpt } from '../domain/stored-text.js';
import type { TaskRef } from '../ports/storage.js';
import { envelopeOf, type Envelope } from './envelope.js';

/** Half of what a message may hold. */
const MAX_DATA_BYTES = 32 * 1024;
const CUT = { characters: 200, items: 3, fields: 20 } as const;

/** Shortens texts and lists and keeps the shape, so that the data still fits its schema. */
function cut(value: unknown): unknown {
  if (typeof value === 'string') return excerpt(value, CUT.characters);
  if (Array.isArray(value)) return value.slice(0, CUT.items).map(cut);
  return typeof value === 'object' && value !== null ? cutFields(value) : value;
}

function cutFields(fields: object): Record<string, unknown> {
  const kept = Object.entries(fields).slice(0, CUT.fields);
  return Object.fromEntries(kept.map(([name, value]) => [name, cut(value)]));
}

/** An event of a task's ledger as the bus carries it. A large one goes by reference. */
export function taskEnvelope(
  { project, task_id }: TaskRef,
  { seq, type, at, agent, data }: PublicEvent,
  schedule?: string,
): Envelope {
  const isLarge = Buffer.byteLength(JSON.stringify(data)) > MAX_DATA_BYTES;
  return envelopeOf({
    id: `${task_id}:${seq}`,
    type,
    project,
    subject: task_id,
    time: at,
    seq,
    ...(agent && { agent }),
    ...(schedule && { schedule }),
    ...(isLarge && { dataref: `/tasks/${task_id}/events?after=${seq - 1}&limit=1` }),
    data: isLarge ? cutFields(data) : data,
  });
}
