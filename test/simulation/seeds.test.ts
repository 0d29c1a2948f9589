import { beforeAll, describe, expect, it } from 'vitest';
import { ESCALATION_KINDS } from '../../shared/domain/task.js';
import { TROUBLES } from './actors/provider.js';
import { simulate, type Result } from './simulate.js';
import { FAULTS } from './world/world.js';

const MIN_SEEDS = 100;
const MAX_SEEDS = 3_000;

const COMMANDS = ['pause', 'resume', 'step', 'cancel', 'budget', 'answer'];
const SUBTASK_COMMANDS = ['retry subtask', 'cancel subtask', 'prioritize subtask'];
const WANTED = [
  ...FAULTS,
  ...TROUBLES,
  ...['restart', 'outage', 'deadline', 'dead dispatch', 'stream batch set aside'],
  ...[...COMMANDS, ...SUBTASK_COMMANDS].map((name) => `command: ${name}`),
  ...ESCALATION_KINDS.map((kind) => `escalation: ${kind}`),
  ...['task.completed', 'task.failed', 'task.cancelled', 'task.reopened', 'package.released'],
  ...['subtask.recovered', 'subtask.retrying', 'execution.revoked', 'budget.throttled', 'budget.recounted'],
  ...['commit conflict', 'stale worker shut out', 'call written off', 'call aborted', 'snapshot'],
];

describe('simulated runs', () => {
  const results: Result[] = [];
  const unmet = new Set(WANTED);

  // A change to the product changes every run, so the rare cases are searched for, not tied to seeds.
  beforeAll(async () => {
    for (let seed = 1; seed <= (unmet.size > 0 ? MAX_SEEDS : MIN_SEEDS); seed++) {
      const result = await simulate(seed);
      results.push(result);
      for (const occurrence of result.occurred) unmet.delete(occurrence);
    }
  }, 600_000);

  it('keep every promise', () => {
    const failures = results.flatMap(({ violations: [first] }, index) =>
      first ? [{ ...first, replay: `npm run simulate -- --seed ${index + 1}` }] : [],
    );

    expect(failures).toEqual([]);
  });

  it('meet every fault, command and outcome', () => {
    expect([...unmet]).toEqual([]);
  });

  it.each(['package.released', 'restart', 'stale worker shut out'])(
    'replay step for step, through %s',
    async (occurrence) => {
      const seed = results.findIndex(({ occurred }) => occurred.has(occurrence)) + 1;
      const [first, second]: [string[], string[]] = [[], []];

      const replayed = await simulate(seed, { trace: (line) => first.push(line) });
      await simulate(seed, { trace: (line) => second.push(line) });

      expect(replayed).toEqual(results[seed - 1]);
      expect(first).toContainEqual(expect.stringContaining(occurrence));
      expect(second).toEqual(first);
    },
  );
});
