import { describe, expect, it } from 'vitest';
import { PLANTED_FAULTS, type PlantedFault } from './plants.js';
import { simulate } from './simulate.js';

/** Far more than any fault needs, so that a change to the product, which changes every run, does not matter. */
const MAX_SEEDS = 1_500;
const MAX_STEPS = 10_000;

async function firstSeedToCatch({
  rule,
  plant,
  sociable = false,
}: PlantedFault): Promise<number | undefined> {
  for (let seed = 1; seed <= MAX_SEEDS; seed++) {
    const { violations } = await simulate(seed, { plant, sociable, maxSteps: MAX_STEPS });
    if (violations.some((violation) => violation.rule === rule)) return seed;
  }
  return undefined;
}

describe('the simulation can fail', () => {
  it.each(PLANTED_FAULTS)('catches $name', { timeout: 300_000 }, async (fault) => {
    const seed = await firstSeedToCatch(fault);

    expect(seed).toBeDefined();
    expect(
      (await simulate(seed!, { sociable: fault.sociable ?? false, maxSteps: MAX_STEPS })).violations,
    ).toEqual([]);
  });
});
