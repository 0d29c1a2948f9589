/** Which of a skill's agents gets a subtask. The same record and seed always give the same choice. */
import type { Routing } from '../../domain/staffing.js';
import { normalFrom } from './chance.js';
import { trialsOf, type Standing } from './record.js';

export interface Choice {
  readonly agent: string;
  readonly routing: Routing;
}

export interface Policy {
  readonly pin: string | undefined;
  readonly isLearning: boolean;
  /** Where the chance in exploration comes from, or null to have none. */
  readonly seed: string | null;
}

/** Thompson sampling would have 1. Less gives more work to the leader, and is slower to notice a better agent. */
const BOLDNESS = 0.4;

const rankOf = ({ estimate }: Standing): number => Math.round(100 * estimate);

/** Between agents that are level to the percent, the cheaper comes first, then the faster. */
export const byRecord = (a: Standing, b: Standing): number =>
  rankOf(b) - rankOf(a) || (a.cost_usd ?? 0) - (b.cost_usd ?? 0) || (a.seconds ?? 0) - (b.seconds ?? 0);

function describe(standing: Standing): string {
  const trials = trialsOf(standing);
  const record =
    standing.success === null
      ? 'untried'
      : `${Math.round(100 * standing.success)}% in ${trials} ${trials === 1 ? 'trial' : 'trials'}`;
  return `${standing.agent} (${record})`;
}

/** `standings` come in the order of preference that holds without a record. Undefined if there are none. */
export function choose(
  skill: string,
  standings: readonly Standing[],
  { pin, isLearning, seed }: Policy,
): Choice | undefined {
  const to = (agent: string, by: Routing['by'], reason: string): Choice => ({
    agent,
    routing: { skill, by, reason },
  });
  const [best, second] = standings.toSorted(byRecord);
  if (!best) return undefined;
  if (pin !== undefined && standings.some(({ agent }) => agent === pin))
    return to(pin, 'pin', `The skill is pinned to ${pin}.`);
  if (!second) return to(best.agent, 'only', `No agent but ${best.agent} can take it.`);

  if (seed !== null) {
    const draws = standings.map((standing) => ({
      standing,
      hope: standing.hope + BOLDNESS * standing.doubt * normalFrom(seed, standing.agent),
    }));
    const { standing: drawn } = draws.reduce((a, b) => (b.hope > a.hope ? b : a));
    if (drawn !== best)
      return to(
        drawn.agent,
        'exploration',
        `Trying ${describe(drawn)}, which may be better than ${describe(best)}.`,
      );
  }
  if (standings.some((standing) => trialsOf(standing) > 0))
    return to(best.agent, 'record', `${describe(best)} ranks above ${describe(second)}.`);
  const why = isLearning ? 'There is no record yet' : 'Learning is off';
  return to(
    best.agent,
    'declared',
    `${why}, and ${best.agent} comes first of the ${standings.length} agents with the skill.`,
  );
}
