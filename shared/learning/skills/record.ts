/** How each agent has done at a skill. Recent work counts for more, so that the record follows a change. */
import type { History } from '../history/history.js';
import type { Run, Trial } from '../history/run.js';

export interface Standing {
  readonly agent: string;
  /** The share of its work that stood, with recent work counting for more. Null if it has done none. */
  readonly success: number | null;
  /** The same, drawn towards one half where trials are few. Agents are ranked by it. */
  readonly estimate: number;
  /** What exploration expects of it, and the standard deviation of that. */
  readonly hope: number;
  readonly doubt: number;
  readonly stood: number;
  readonly unchecked: number;
  readonly failed: number;
  /** Means over the work that it delivered. */
  readonly seconds: number | null;
  readonly cost_usd: number | null;
}

export interface Evidence {
  readonly run: Run;
  readonly trial: Trial;
}

/** What a trial's weight is multiplied by at each later trial of the skill: by the same agent, and by another. */
const FADING = { own: 0.96, other: 0.995 };
/** Exploration starts each agent on this record. It is hopeful, so that one early failure shuts no good agent out. */
const PRIOR = { trials: 3, success: 0.7 };
/** Its recent work under no skill's name is worth at most this many more. */
const OTHER_WORK = { trials: 2, latest: 20 };

/** The trials that count for a skill, oldest first: those that named it, and those that named none. */
function trialsFor({ runs, controls }: History, skill: string): { named: Evidence[]; unnamed: Evidence[] } {
  const resets = controls.resets.filter((reset) => reset.skill === skill);
  const named: Evidence[] = [];
  const unnamed: Evidence[] = [];
  for (const run of runs) {
    for (const trial of run.trials) {
      if (trial.outcome === 'ignored' || (trial.skill ?? skill) !== skill) continue;
      if (resets.some(({ agent, at }) => (agent ?? trial.agent) === trial.agent && run.finished_at <= at))
        continue;
      (trial.skill === null ? unnamed : named).push({ run, trial });
    }
  }
  return { named, unnamed };
}

const count = (trials: readonly Trial[], outcome: Trial['outcome']): number =>
  trials.filter((trial) => trial.outcome === outcome).length;

const mean = (values: readonly number[]): number | null =>
  values.length > 0 ? values.reduce((sum, value) => sum + value) / values.length : null;

/**
 * A reply that nothing judged is a success where no work is ever judged. The more of a skill's work is, the nearer
 * it comes to saying nothing, or an agent that only answers "done" would beat one whose files face the gate.
 */
function scorer(evidence: readonly Evidence[]): (trial: Trial) => number {
  const delivered = evidence.map(({ trial }) => trial).filter(({ effort }) => effort);
  const judged = 1 - count(delivered, 'unchecked') / Math.max(delivered.length, 1);
  return ({ outcome }) => (outcome === 'unchecked' ? 1 - judged / 2 : Number(outcome === 'stood'));
}

export class SkillRecord {
  readonly #named: readonly Evidence[];
  readonly #unnamed: readonly Evidence[];
  readonly #score: (trial: Trial) => number;
  readonly #byAgent = new Map<string, { named: { trial: Trial; position: number }[]; unnamed: Trial[] }>();

  constructor(history: History, skill: string) {
    ({ named: this.#named, unnamed: this.#unnamed } = trialsFor(history, skill));
    this.#score = scorer(this.#named.length > 0 ? this.#named : this.#unnamed);
    for (const [position, { trial }] of [...this.#named, ...this.#unnamed].entries()) {
      const own = this.#byAgent.get(trial.agent) ?? { named: [], unnamed: [] };
      this.#byAgent.set(trial.agent, own);
      if (trial.skill === null) own.unnamed.push(trial);
      else own.named.push({ trial, position });
    }
  }

  /** What these agents' standings rest on, newest first. */
  evidenceOf(agents: readonly string[]): Evidence[] {
    const wanted = new Set(agents);
    return [...this.#unnamed, ...this.#named]
      .filter(({ trial }) => wanted.has(trial.agent))
      .reverse()
      .sort((a, b) => Date.parse(b.run.finished_at) - Date.parse(a.run.finished_at));
  }

  standingOf(agent: string): Standing {
    const { named = [], unnamed = [] } = this.#byAgent.get(agent) ?? {};
    const others = unnamed.slice(-OTHER_WORK.latest);
    const weighed = [
      ...named.map(({ trial, position }, index) => {
        const ownSince = named.length - 1 - index;
        const othersSince = this.#named.length - 1 - position - ownSince;
        return { trial, weight: FADING.own ** ownSince * FADING.other ** othersSince };
      }),
      ...others.map((trial) => ({ trial, weight: Math.min(1, OTHER_WORK.trials / others.length) })),
    ];
    const weight = weighed.reduce((sum, one) => sum + one.weight, 0);
    const score = weighed.reduce((sum, one) => sum + one.weight * this.#score(one.trial), 0);
    const hope = (score + PRIOR.trials * PRIOR.success) / (weight + PRIOR.trials);
    const trials = [...named.map(({ trial }) => trial), ...unnamed];
    const efforts = trials.flatMap(({ effort }) => effort ?? []);
    return {
      agent,
      success: weight > 0 ? score / weight : null,
      estimate: (score + 1) / (weight + 2),
      hope,
      doubt: Math.sqrt((hope * (1 - hope)) / (weight + PRIOR.trials + 1)),
      stood: count(trials, 'stood'),
      unchecked: count(trials, 'unchecked'),
      failed: count(trials, 'failed'),
      seconds: mean(efforts.map(({ seconds }) => seconds)),
      cost_usd: mean(efforts.map(({ cost_usd }) => cost_usd)),
    };
  }
}

export const trialsOf = ({ stood, unchecked, failed }: Standing): number => stood + unchecked + failed;
