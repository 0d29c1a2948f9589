/** The one shape in which every event travels: a CloudEvent 1.0 in JSON. Users' rules match on these names. */
import { z } from 'zod';
import { FORMAT_VERSION, readable } from '../core/versions.js';

export const envelopeSchema = z.object({
  specversion: z.literal('1.0'),
  v: z.literal(FORMAT_VERSION).describe('The version of the envelope and of its data.'),
  id: z.string().describe('The same on every delivery, and on no other event of the project.'),
  source: z.string().describe('`/muster/projects/` and the project.'),
  type: z.string(),
  subject: z.string().describe("The task's id, or the schedule's name."),
  time: z.iso.datetime(),
  project: z.string(),
  seq: z.int().optional().describe("The event's number in its task, which gives the order."),
  agent: z.string().optional().describe("Whose work it is. Absent for the whole task's, or a person's."),
  schedule: z.string().optional().describe('The schedule that started the task, if one did.'),
  practice: z.literal(true).optional().describe('Present if Muster runs the task only to learn.'),
  datacontenttype: z.literal('application/json'),
  dataref: z.string().optional().describe("If `data` had to be cut, the API's path to the whole of it."),
  data: z.record(z.string(), z.unknown()),
});

export type Envelope = Readonly<z.infer<typeof envelopeSchema>>;

/** What the publisher of an event says of it. */
export type Occurrence = Omit<Envelope, 'specversion' | 'v' | 'source' | 'datacontenttype'>;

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
