import type { TaskRequest } from '../../../shared/api/requests.js';
import type { PlannedSubtask } from '../../../shared/domain/plan.js';
import type { Random } from '../world/random.js';

/** Long enough for its ledger to be snapshotted. */
const LARGE_PLAN = 140;

export function randomPlan(random: Random, size: number, writesFiles: boolean): PlannedSubtask[] {
  const density = random.fraction() * Math.min(1, 2 / size);
  const ids = Array.from({ length: size }, (_, index) => `s${index + 1}`);
  return ids.map((id, index) => ({
    id,
    agent: writesFiles && random.chance(0.6) ? 'code' : random.pick(['analysis', 'research']),
    instructions: `Do ${id}.`,
    depends_on: ids.slice(0, index).filter(() => random.chance(density)),
    priority: random.between(0, 2),
    max_attempts: random.between(1, 3),
    ...(random.chance(0.08) && { timeout_seconds: random.spread(2, 120) }),
  }));
}

/** From less than one call's reservation to enough for a small task. */
export function tightBudget(random: Random): { max_tokens: number } | { max_usd: number } {
  return random.chance(0.6)
    ? { max_tokens: random.spread(1_500, 60_000) }
    : { max_usd: random.spread(3, 150) / 1_000 };
}

export function randomRequest(random: Random, goal: string): TaskRequest {
  const isLarge = random.chance(0.004);
  const writesFiles = !isLarge && random.chance(0.45);
  const size = isLarge ? LARGE_PLAN : random.spread(1, 6);
  const checks = ['tests', 'lint'].slice(0, random.pick([0, 1, 1, 2]));
  return {
    goal,
    ...((isLarge || random.chance(0.8)) && { plan: { subtasks: randomPlan(random, size, writesFiles) } }),
    ...(writesFiles && {
      files: [{ path: 'check.sh', content: 'exit 0\n' }],
      checks: checks.map((name) => ({ name, command: ['sh', 'check.sh', name] })),
    }),
    parameters: {
      allow_unchecked: random.chance(0.75),
      ...(random.chance(0.1) && { package: random.chance(0.7) }),
    },
    ...(!isLarge && random.chance(0.5) && { budget: tightBudget(random) }),
    max_parallel: random.pick([1, 2, 3, 16]),
    paused: random.chance(0.05),
  };
}
