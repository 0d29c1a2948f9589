import { expect, it } from 'vitest';
import { simulate } from './simulate.js';
import type { Plant } from './world/platform.js';
import { ServiceError } from './world/process.js';

const RUNS_WITH_ANSWERS = 2;
const MAX_SEEDS = 500;

/** In an ordinary run this takes two faults: a commit's writer misses a row, and then the relay does too. */
const onlySweeperWritesRows: Plant = (wiring, functionName) => {
  if (functionName === 'sweeper') return wiring;
  const { records } = wiring.ports;
  const put: typeof records.put = (record) =>
    /#(tasks|escalations|spend)$/.test(record.partition)
      ? Promise.reject(new ServiceError())
      : records.put(record);
  return { ...wiring, ports: { ...wiring.ports, records: { ...records, put } } };
};

it('keeps the listings true when only the sweeper can write them', { timeout: 120_000 }, async () => {
  let runsWithAnswers = 0;
  for (let seed = 1; runsWithAnswers < RUNS_WITH_ANSWERS && seed <= MAX_SEEDS; seed++) {
    const { violations, occurred } = await simulate(seed, { plant: onlySweeperWritesRows });
    expect(violations, `seed ${seed}`).toEqual([]);
    if (occurred.has('escalation.resolved')) runsWithAnswers += 1;
  }

  expect(runsWithAnswers).toBe(RUNS_WITH_ANSWERS);
});
