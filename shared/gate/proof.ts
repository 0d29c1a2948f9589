/** What a passing suite proves, given how it stood before the work. Pure rules. */
import { isStandIn } from '../checks/stand-ins.js';
import type { TestOutcomes } from '../domain/checks.js';
import type { Terms } from '../domain/terms.js';

/** One run of one check. */
export interface Standing {
  readonly passed: boolean;
  readonly outcomes: TestOutcomes;
}

const SEPARATOR = ' > ';

export const fileOfTest = (id: string): string => id.split(SEPARATOR, 1)[0] ?? '';

export function testsThat(outcome: TestOutcomes[string], outcomes: TestOutcomes): string[] {
  return Object.keys(outcomes).filter((id) => outcomes[id] === outcome);
}

function ranByFile({ outcomes }: Standing): Map<string, number> {
  const counts = new Map<string, number>();
  for (const [id, outcome] of Object.entries(outcomes))
    if (outcome !== 'skipped' && !isStandIn(id))
      counts.set(fileOfTest(id), (counts.get(fileOfTest(id)) ?? 0) + 1);
  return counts;
}

/** Where fewer tests run than did: in all, or in a file that was not edited, for which no new test can make up. */
export function shortfallOf(
  was: Standing,
  now: Standing,
  edited: ReadonlySet<string>,
): { path: string | null; before: number; after: number } | undefined {
  const [old, current] = [ranByFile(was), ranByFile(now)];
  const total = (counts: Map<string, number>): number =>
    [...counts.values()].reduce((sum, count) => sum + count, 0);
  const files = [...old].filter(([path]) => !edited.has(path));
  return [
    { path: null, before: total(old), after: total(current) },
    ...files.map(([path, before]) => ({ path, before, after: current.get(path) ?? 0 })),
  ].find(({ before, after }) => after < before);
}

export function waivedAmong({ outcomes }: Standing, waive: Terms['waive']): string[] {
  const isWaived = (id: string): boolean =>
    Array.isArray(waive) ? waive.some((text) => id.includes(text)) : waive;
  return testsThat('failed', outcomes).filter(isWaived);
}

/** Those of these tests that failed in a run. So has one that a failed load or set-up of its file kept from running. */
export function failedIn({ passed, outcomes }: Standing, ids: readonly string[]): string[] {
  const loaded = new Set(
    [...testsThat('passed', outcomes), ...testsThat('skipped', outcomes)].map(fileOfTest),
  );
  const broken = new Set(testsThat('failed', outcomes).filter(isStandIn).map(fileOfTest));
  return ids.filter((id) => {
    const outcome = Object.hasOwn(outcomes, id) ? outcomes[id] : undefined;
    if (broken.has(fileOfTest(id))) return outcome !== 'passed';
    return outcome ? outcome === 'failed' : !passed && !loaded.has(fileOfTest(id));
  });
}
