import fc from 'fast-check';
import { expect, it } from 'vitest';
import { MusterError } from '../../shared/errors.js';
import { PARSERS } from './catalogue/index.js';
import { damaged, RUNS } from './fuzzing.js';

it.each(Object.entries(PARSERS))('%s: damaged input gives a result or a clear refusal', async (_, parser) => {
  for (const sample of parser.samples) await parser.read(sample);

  await fc.assert(
    fc.asyncProperty(damaged(parser), async (text) => {
      try {
        await parser.read(text);
      } catch (error) {
        if (!(error instanceof (parser.refusal ?? MusterError))) throw error;
        expect(error.message).toMatch(/\w/);
      }
    }),
    RUNS,
  );
});
