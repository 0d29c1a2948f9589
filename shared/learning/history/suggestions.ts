/** Dependencies that earlier runs of a plan speak for or against. Nothing here changes a plan. */
import { derivedId } from '../../hash.js';
import type { History } from './history.js';
import { hasSucceeded, planOf, type Trial } from './run.js';
import { timelineOf, type Job } from './timeline.js';

export const SUGGESTION_KINDS = ['missing_dependency', 'needless_dependency'] as const;

export interface Suggestion {
  readonly id: string;
  readonly kind: (typeof SUGGESTION_KINDS)[number];
  readonly subtask_id: string;
  readonly dependency: string;
  readonly evidence: string;
  readonly saves_seconds: number | null;
  readonly task_ids: string[];
}

const MAX_RUNS = 20;
const MAX_SUBTASKS = 300;
const MAX_SUGGESTIONS = 20;
/** How often something must have happened before it is worth saying. */
const LEAST = { setbacks: 2, questions: 2, clashes: 2, successes_without: 2, runs_unused: 3 };
/** A dependency is called needless only if the plan would end sooner by this share without it. */
const LEAST_SAVING = 0.02;

/** Two subtasks as they were in one run. */
interface Pair {
  readonly task_id: string;
  readonly own: Trial;
  readonly other: Trial;
}

interface Finding {
  readonly evidence: string;
  readonly pairs: readonly Pair[];
}

const doneMs = ({ other }: Pair): number => other.delivered?.to_ms ?? Infinity;
const hasAsked = ({ own, other }: Pair): boolean => own.asked.includes(other.id);
const sharedFile = ({ own, other }: Pair): string | undefined =>
  own.files.find((path) => other.files.includes(path));
const beganEarly = (pair: Pair): boolean => (pair.own.delivered?.from_ms ?? Infinity) < doneMs(pair);
const managedWithout = (pair: Pair): boolean =>
  beganEarly(pair) && hasSucceeded(pair.own) && !hasAsked(pair) && pair.own.setbacks_ms.length === 0;

function keptFailing(pairs: readonly Pair[]): Finding | undefined {
  const setbacks = pairs.flatMap((pair) =>
    pair.own.setbacks_ms.map((ms) => ({ isEarly: ms < doneMs(pair) })),
  );
  const early = setbacks.filter(({ isEarly }) => isEarly).length;
  if (early < LEAST.setbacks) return undefined;
  const delivered = pairs.filter(({ own }) => own.delivered);
  const later = delivered.filter((pair) => !beganEarly(pair));
  const exceptions = setbacks.length - early + delivered.length - later.length;
  if (later.length === 0 || exceptions * 4 > early) return undefined;
  const evidence = `It failed ${early} times before the other had finished, and succeeded in ${later.length} of ${pairs.length} runs once it had.`;
  return { evidence, pairs: pairs.filter((pair) => pair.own.setbacks_ms.length > 0 || later.includes(pair)) };
}

function keptAsking(all: readonly Pair[]): Finding | undefined {
  const pairs = all.filter(hasAsked);
  if (pairs.length < Math.max(LEAST.questions, all.length / 2)) return undefined;
  return {
    evidence: `It stopped to ask the other a question in ${pairs.length} of ${all.length} runs.`,
    pairs,
  };
}

function keptClashing(all: readonly Pair[]): Finding | undefined {
  const pairs = all.filter(
    (pair) => sharedFile(pair) !== undefined && !pair.own.depends_on.includes(pair.other.id),
  );
  const [first] = pairs;
  if (!first || pairs.length < Math.max(LEAST.clashes, all.length / 2)) return undefined;
  const file = JSON.stringify(sharedFile(first));
  return {
    evidence: `Both changed the same file, such as ${file}, in ${pairs.length} of ${all.length} runs.`,
    pairs,
  };
}

function neverNeeded(all: readonly Pair[]): Finding | undefined {
  const hadTrouble = (pair: Pair): boolean =>
    hasAsked(pair) ||
    sharedFile(pair) !== undefined ||
    pair.own.setbacks_ms.some((ms) => ms < doneMs(pair)) ||
    (beganEarly(pair) && pair.own.outcome === 'failed');
  if (all.some(hadTrouble)) return undefined;
  const without = all.filter(managedWithout);
  if (without.length >= LEAST.successes_without)
    return {
      evidence: `It succeeded in ${without.length} runs in which it began before the other had finished.`,
      pairs: without,
    };
  const linked = all.filter(({ own, other }) => own.depends_on.includes(other.id) && hasSucceeded(own));
  if (linked.length < LEAST.runs_unused || !linked.every(({ own, other }) => own.unused.includes(other.id)))
    return undefined;
  return {
    evidence: `In all ${linked.length} runs the other left no files, and its output shows no trace of the other's.`,
    pairs: linked,
  };
}

/** Each subtask's dependencies, direct or not, and itself. */
function ancestryOf(plan: readonly Job[]): (id: string) => ReadonlySet<string> {
  const direct = new Map(plan.map(({ id, depends_on }) => [id, depends_on]));
  const known = new Map<string, Set<string>>();
  return (id) => {
    let found = known.get(id);
    if (!found) {
      known.set(id, (found = new Set([id])));
      for (const next of found) for (const dependency of direct.get(next) ?? []) found.add(dependency);
    }
    return found;
  };
}

/** The same plan in one earlier run, by subtask. */
interface PastRun {
  readonly task_id: string;
  readonly trials: ReadonlyMap<string, Trial>;
}

/** Makes a suggestion unless a person has dismissed it, and says whether it did. */
type Offer = (
  kind: Suggestion['kind'],
  subtask_id: string,
  dependency: string,
  finding: Finding,
  saves_seconds: number | null,
) => boolean;

function pairsOf(past: readonly PastRun[], id: string, otherId: string): Pair[] {
  return past.flatMap(({ task_id, trials }) => {
    const [own, other] = [trials.get(id), trials.get(otherId)];
    return own && other && own.outcome !== 'ignored' ? [{ task_id, own, other }] : [];
  });
}

/** Each suggestion is weighed as if those before it were taken, so that together they make no cycle. */
function offerMissing(plan: readonly Job[], past: readonly PastRun[], offer: Offer): void {
  const amended = plan.map((job) => ({ ...job, depends_on: [...job.depends_on] }));
  let ancestry = ancestryOf(amended);
  for (const [position, job] of amended.entries()) {
    const mayNeed = past.some(({ trials }) => {
      const { setbacks_ms = [], asked = [], files = [] } = trials.get(job.id) ?? {};
      return setbacks_ms.length + asked.length + files.length > 0;
    });
    if (!mayNeed) continue;
    const findings = amended.flatMap(({ id }, otherPosition) => {
      if (ancestry(job.id).has(id) || ancestry(id).has(job.id)) return [];
      const pairs = pairsOf(past, job.id, id);
      const finding =
        keptAsking(pairs) ??
        keptFailing(pairs) ??
        (otherPosition < position ? keptClashing(pairs) : undefined);
      return finding ? [{ id, finding }] : [];
    });
    const latest = findings.filter(
      ({ id }) => !findings.some((later) => later.id !== id && ancestry(later.id).has(id)),
    );
    for (const { id, finding } of latest)
      if (offer('missing_dependency', job.id, id, finding, null)) job.depends_on.push(id);
    if (latest.length > 0) ancestry = ancestryOf(amended);
  }
}

function offerNeedless(plan: readonly Job[], slots: number, past: readonly PastRun[], offer: Offer): void {
  const { seconds, criticalPath } = timelineOf(plan, slots);
  for (const [index, id] of criticalPath.entries()) {
    const dependency = criticalPath[index - 1];
    const finding = dependency !== undefined && neverNeeded(pairsOf(past, id, dependency));
    if (!finding) continue;
    const saved = seconds - timelineOf(bypass(plan, id, dependency), slots).seconds;
    if (saved >= seconds * LEAST_SAVING)
      offer('needless_dependency', id, dependency, finding, Number(saved.toPrecision(3)));
  }
}

export function suggestionsFor(
  plan: readonly Job[],
  slots: number,
  series: string,
  { runs, controls }: History,
): Suggestion[] {
  const past = runs
    .filter((run) => run.series === series)
    .slice(-MAX_RUNS)
    .map((run) => ({ task_id: run.task_id, trials: new Map(planOf(run).map((trial) => [trial.id, trial])) }));
  if (past.length === 0 || plan.length > MAX_SUBTASKS) return [];

  const suggestions: Suggestion[] = [];
  const offer: Offer = (kind, subtask_id, dependency, { evidence, pairs }, saves_seconds) => {
    const id = `sug_${derivedId(series, kind, subtask_id, dependency)}`;
    if (controls.dismissed.includes(id)) return false;
    const task_ids = pairs.map(({ task_id }) => task_id).reverse();
    suggestions.push({ id, kind, subtask_id, dependency, evidence, saves_seconds, task_ids });
    return true;
  };
  offerMissing(plan, past, offer);
  offerNeedless(plan, slots, past, offer);
  return suggestions.slice(0, MAX_SUGGESTIONS);
}

/** The plan in which `id` waits for what `dependency` waits for, and no longer for `dependency`. */
function bypass(plan: readonly Job[], id: string, dependency: string): Job[] {
  const inherited = plan.find((job) => job.id === dependency)?.depends_on ?? [];
  return plan.map((job) =>
    job.id === id
      ? {
          ...job,
          depends_on: [...new Set([...job.depends_on.filter((other) => other !== dependency), ...inherited])],
        }
      : job,
  );
}
