import { expect, it } from 'vitest';
import { ceilingOf, countKeys, SCENARIOS } from './count-keys.js';
import { GOAL_A_SECOND } from './quotas.js';

const TASKS = 60;

it.each(SCENARIOS)(
  '$name, no key that tasks share would be hot at 10,000 subtasks a second in one project',
  { timeout: 180_000 },
  async (scenario) => {
    const families = await countKeys(scenario, TASKS);

    expect(families.map(({ name }) => name)).toContain('N@PROJECT#spend');
    expect(families.filter((family) => ceilingOf(family) < GOAL_A_SECOND)).toEqual([]);
  },
);
