import { beforeAll, describe, expect, it } from 'vitest';
import { ESCALATION_KINDS } from '../../shared/domain/escalation.js';
import { TROUBLES } from './actors/provider.js';
import { failuresIn } from './failures.js';
import { simulate, type Result } from './simulate.js';
import { FAULTS } from './world/world.js';

const MAX_SEEDS = 3_000;
const MAX_LARGE_SEEDS = 100;

const COMMANDS = [
  ...['pause', 'resume', 'step', 'cancel', 'budget', 'prioritize', 'stop-before', 'plan', 'redrive'],
  ...['resolve', 'acknowledge', 'dismiss', 'override', 'plan_approval', 'package_approval', 'project budget'],
  ...['retry', 'cancel', 'prioritize', 'rollback', 'fork'].map((action) => `${action} subtask`),
];
/** No simulated agent has permissions, outside effects or a runner. Only long runs meet a wait of 30 minutes for a lock. */
const NOT_SOUGHT = ['permission', 'unknown_outcome', 'runner', 'lock'];
const WANTED = [
  ...FAULTS,
  ...TROUBLES,
  ...['restart', 'outage', 'deadline', 'dead dispatch', 'stream batch set aside'],
  ...COMMANDS.map((name) => `command: ${name}`),
  ...[
    'subtask.delegated',
    'subtask.declined',
    'subtask.claimed',
    'message.sent',
    'lock.granted',
    'command: messages',
  ],
  ...ESCALATION_KINDS.filter((kind) => !NOT_SOUGHT.includes(kind)).map((kind) => `escalation: ${kind}`),
  ...['task.completed', 'task.failed', 'task.cancelled', 'task.reopened', 'package.released'],
  ...['subtask.recovered', 'subtask.retrying', 'execution.revoked', 'budget.throttled', 'budget.recounted'],
  ...['subtask.skipped', 'subtask.expanded', 'command: approval'],
  ...['task.rolled_back', 'task.stop_reached', 'plan.edited by planner', 'escalation.passed_on'],
  ...['coordinator', 'deadline'].map((actor) => `escalation.resolved by ${actor}`),
  ...['task', 'agent', 'project'].map((scope) => `escalation.opened for the ${scope}`),
  ...['escalation.dismissed by deadline', 'breaker open', 'calls limited after a 429'],
  ...['call to the spare model', 'call to the chosen model'],
  ...['commit conflict', 'stale worker shut out', 'call written off', 'call aborted'],
];

describe('simulated runs, until every rare case is met', () => {
  const results: Result[] = [];
  const unmet = new Set(WANTED);

  // A change to the product changes every run, so the rare cases are searched for, not tied to seeds.
  beforeAll(async () => {
    for (let seed = 1; unmet.size > 0 && seed <= MAX_SEEDS; seed++) {
      const result = await simulate(seed);
      results.push(result);
      for (const occurrence of result.occurred) unmet.delete(occurrence);
    }
  }, 600_000);

  it('keep every promise', () => {
    expect(failuresIn(results)).toEqual([]);
  });

  it('meet every fault, command and outcome', () => {
    expect([...unmet]).toEqual([]);
  });

  it('keep every promise through a snapshot', { timeout: 120_000 }, async () => {
    let hasSnapshot = false;
    for (let seed = 1; !hasSnapshot && seed <= MAX_LARGE_SEEDS; seed++) {
      const { violations, occurred } = await simulate(seed, { large: true, sociable: false });
      expect(violations, `seed ${seed}`).toEqual([]);
      hasSnapshot = occurred.has('snapshot');
    }

    expect(hasSnapshot).toBe(true);
  });
});
