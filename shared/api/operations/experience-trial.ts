/** Hidden tests never reach the server, so it takes their verdicts on trust. All else about a trial it checks. */
import { forEachAtOnce } from '../../concurrency.js';
import { wrongState } from '../../domain/guards.js';
import { hasCode, invalidInput, type Problem } from '../../errors.js';
import { EXPERIENCE_LIMITS, problemsBehind } from '../../learning/experience/library.js';
import type { Result } from '../../learning/experience/trial.js';
import type { Version } from '../../learning/experience/versions.js';
import type { Caller } from '../route.js';

interface Claim {
  readonly field: string;
  readonly task_id: string;
  readonly passed: boolean;
  readonly experience: number | null;
}

const TASKS_READ_AT_ONCE = 32;

function claimsIn(results: readonly Result[], { base, version }: Version): Claim[] {
  return results.flatMap((result, index) =>
    (['before', 'after'] as const).flatMap((side) =>
      result[side].map((rollout, place) => ({
        ...rollout,
        field: `results[${index}].${side}[${place}].task_id`,
        experience: side === 'before' ? base : version,
      })),
    ),
  );
}

async function flawIn(
  { task_id, passed, experience }: Claim,
  { tasks, project }: Caller,
): Promise<string | undefined> {
  try {
    const { learning, graph } = (await tasks.require({ project, task_id })).task;
    if (!learning?.practice || learning.experience !== experience)
      return `is not a practice task that was given ${experience === null ? 'no library' : `version ${experience}`}`;
    const isDone = graph.subtasks.some(({ kind, status }) => kind === 'work' && status === 'completed');
    return passed && !isDone ? 'finished no work, so it cannot have passed' : undefined;
  } catch (error) {
    if (hasCode(error, 'not_found')) return 'is not a task of this project';
    throw error;
  }
}

export async function requireFairTrial(
  results: readonly Result[],
  candidate: Version,
  caller: Caller,
): Promise<void> {
  if (candidate.origin === 'edited')
    throw wrongState(`A person made version ${candidate.version}, so it needs no trial.`);
  const claims = claimsIn(results, candidate);
  const problems: Problem[] = [];
  const refuse = (message: string): void => void problems.push({ field: 'results', message });
  if (claims.length > 2 * EXPERIENCE_LIMITS.trialRollouts)
    refuse(`has more than ${EXPERIENCE_LIMITS.trialRollouts} rollouts a side; give fewer`);
  if (new Set(claims.map(({ task_id }) => task_id)).size < claims.length)
    refuse('counts a task twice; give each once');
  if (new Set(results.map(({ problem }) => problem)).size < results.length)
    refuse('counts a problem twice; give each once');
  const seen = problemsBehind(candidate.lessons);
  for (const { problem } of results)
    if (seen.has(problem)) refuse(`${JSON.stringify(problem)} taught one of its lessons; hold out others`);
  if (problems.length === 0)
    await forEachAtOnce(claims, TASKS_READ_AT_ONCE, async (claim) => {
      const message = await flawIn(claim, caller);
      if (message) problems.push({ field: claim.field, message });
    });
  if (problems.length > 0) throw invalidInput(problems);
}
