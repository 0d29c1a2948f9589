import { isDeepStrictEqual } from 'node:util';
import { CATALOGUE } from '../../shared/bus/catalogue/index.js';
import { envelopeSchema } from '../../shared/bus/envelope.js';

/** How events that were really published depart from the catalogue. A field that it does not name is one way. */
export function departuresFromCatalogue(envelopes: readonly any[]): string[] {
  return envelopes.flatMap((envelope) => {
    const entry = CATALOGUE.get(envelope.type);
    const known = {
      ...envelopeSchema.safeParse(envelope).data,
      data: entry?.data.safeParse(envelope.data).data,
    };
    return isDeepStrictEqual(known, envelope)
      ? []
      : [`This event is not as shared/bus/catalogue has it: ${JSON.stringify(envelope)}`];
  });
}
