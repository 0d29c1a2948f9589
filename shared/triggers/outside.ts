/** Events of other systems, which a deployer has let onto the bus. They can do nothing but fire a schedule that names them. */
import { z } from 'zod';
import { parseInput } from '../api/parse.js';
import { envelopeOf, type Envelope } from '../bus/envelope.js';

export const OUTSIDE = 'outside.';
export const OUTSIDE_TYPE = /^outside\.[\w.-]{1,90}$/;

const outsideEventSchema = z.object({
  id: z.string(),
  source: z.string(),
  'detail-type': z.string(),
  detail: z.object({
    project: z.string(),
    id: z.string().min(1).max(100).optional(),
    data: z.record(z.string(), z.unknown()).default({}),
  }),
});

/** EventBridge gives each put an id of its own, so only the sender's can tell that it put one event twice. */
export function outsideEnvelope(event: unknown, nowMs: number): Envelope {
  const { id, source, 'detail-type': type, detail } = parseInput(outsideEventSchema, event);
  return envelopeOf({
    id: `${source}:${detail.id ?? id}`,
    type: OUTSIDE + type,
    project: detail.project,
    subject: source,
    time: new Date(nowMs).toISOString(),
    data: detail.data,
  });
}
