import type { TaskRequest } from '../../../shared/api/schemas/task-request.js';
import type { BudgetRequest } from '../../../shared/api/schemas/budget.js';
import type { PlannedSubtask } from '../../../shared/domain/plan.js';
import type { Limit } from '../../../shared/domain/usage.js';
import type { Random } from '../world/random.js';
import { randomClaim } from './teamwork.js';

/** Long enough for its ledger to be snapshotted. */
const LARGE_PLAN = 140;

export function randomPlan(
  random: Random,
  size: number,
  writesFiles: boolean,
  claimRate = 0,
): PlannedSubtask[] {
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
    ...(random.chance(claimRate) && { claims: randomClaim(random) }),
  }));
}

/** From less than one call's reservation to enough for a small task. */
export function tightLimit(random: Random, scale = 1): Limit {
  return random.chance(0.6)
    ? { max_tokens: random.spread(1_500, 60_000) * scale, max_usd: null }
    : { max_tokens: null, max_usd: (random.spread(3, 150) * scale) / 1_000 };
}

export function tightBudget(random: Random): BudgetRequest {
  const limit = tightLimit(random);
  const agent = random.pick(['code', 'analysis', 'analysis', 'research', 'reviewer']);
  const own = limit.max_tokens === null ? { max_usd: limit.max_usd } : { max_tokens: limit.max_tokens };
  return {
    ...random.pick([
      own,
      own,
      { agents: { [agent]: limit } },
      { ...own, agents: { [agent]: tightLimit(random) } },
    ]),
    ...(random.chance(0.12) && { on_exhausted: 'abort' }),
  };
}

export function randomRequest(
  random: Random,
  goal: string,
  large: boolean,
  isSociable: boolean,
): TaskRequest {
  const isLarge = random.chance(0.002) || large;
  const writesFiles = !isLarge && random.chance(0.45);
  const size = isLarge ? LARGE_PLAN : random.spread(1, 6);
  const checks = ['tests', 'lint'].slice(0, random.pick([0, 1, 1, 2]));
  return {
    goal,
    ...((isLarge || random.chance(0.8)) && {
      plan: { subtasks: randomPlan(random, size, writesFiles, isSociable && !isLarge ? 0.4 : 0) },
    }),
    ...(writesFiles && {
      files: [{ path: 'check.sh', content: 'exit 0\n' }],
      checks: checks.map((name) => ({ name, command: ['sh', 'check.sh', name] })),
    }),
    parameters: {
      ...(random.chance(0.15) && { revise_plan: random.chance(0.8) }),
      ...(isSociable && random.chance(0.8) && { repository: 'shop' }),
      allow_unchecked: random.chance(0.75),
      ...(random.chance(0.1) && { package: random.chance(0.7) }),
    },
    ...(!isLarge && random.chance(0.4) && { budget: tightBudget(random) }),
    max_parallel: random.pick([1, 2, 3, 16]),
    paused: random.chance(0.05),
    priority: random.between(0, 2),
    stop_before: random.chance(0.06) ? [random.pick(['s1', '_validate-1', '_package'])] : [],
    approvals: (['plan', 'package'] as const).filter((kind) => random.chance(kind === 'plan' ? 0.15 : 0.3)),
    escalations: {
      coordinator: random.chance(0.3),
      ...(random.chance(0.15) && { deadline_seconds: random.spread(1, 600) }),
      default_action: random.chance(0.3) ? 'cancel_task' : 'dismiss',
    },
  };
}
