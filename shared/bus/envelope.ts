/** The one shape in which every event travels: a CloudEvent 1.0 in JSON. Users' rules match on these names. */
import { FORMAT_VERSION, readable } from '../core/versions.js';

/** What the publisher of an event says of it. */
export interface Occurrence {
  /** The same on every delivery, and on no other event of the project. */
  readonly id: string;
  readonly type: string;
  readonly project: string;
  /** The task's id, or the name of whatever else the event is about. */
  readonly subject: string;
  readonly time: string;
  /** The event's number in its task, by which a reader can restore the order. */
  readonly seq?: number;
  /** Whose work it is. Absent for the whole task's, or a person's. */
  readonly agent?: string;
  /** The API's path to the whole of what `data` gives in part. */
  readonly dataref?: string;
  readonly data: Readonly<Record<string, unknown>>;
}

export interface Envelope extends Occurrence {
  readonly specversion: '1.0';
  /** The version of the envelope and of its data. */
  readonly v: typeof FORMAT_VERSION;
  readonly source: string;
  readonly datacontenttype: 'application/json';
}

export function envelopeOf(occurrence: Occurrence): Envelope {
  return {
    specversion: '1.0',
    v: FORMAT_VERSION,
    source: `/muster/projects/${occurrence.project}`,
    datacontenttype: 'application/json',
    ...occurrence,
  };
}

/** Only Muster's own functions can reach a subscriber, so the version is all that there is to check. */
export const decodeEnvelope = (body: string): Envelope => readable(JSON.parse(body), 'bus event') as Envelope;
