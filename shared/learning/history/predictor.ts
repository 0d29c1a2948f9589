/**
 * Predicts time and tokens with a linear model of their logarithms, fitted one execution at a time. Each weight has a
 * variance, and takes a share of each error in proportion to it: a Kalman filter with no covariances. So a new step
 * is learned from one run, and falls back on what is known of its agent, model and words.
 */
import { wordsOf, type Effort, type Run, type Wording } from './run.js';

export interface Work {
  readonly series: string;
  readonly step: string;
  readonly agent: string;
  /** Null means the one that the agent last ran on. */
  readonly model: string | null;
  readonly wording: Wording;
}

export const BASES = ['step', 'agent', 'project', 'prior'] as const;

export interface Forecast extends Omit<Effort, 'cost_usd'> {
  /** What the agent's tokens have cost so far, for a model with no listed price. */
  readonly usd_per_token: number | null;
  /** The closest match that history has, and how many executions of it. */
  readonly basis: (typeof BASES)[number];
  readonly samples: number;
}

const TARGETS = ['seconds', 'input_tokens', 'output_tokens'] as const;

type Figures = Record<(typeof TARGETS)[number], number>;

/** What is assumed of a subtask, or of the whole gate, until there is history. */
export const PRIOR: Readonly<Figures> = { seconds: 30, input_tokens: 4_000, output_tokens: 800 };

const FLOOR: Readonly<Figures> = { seconds: 0.01, input_tokens: 1, output_tokens: 1 };

/** How far each kind of feature may move a logarithm, as a variance. */
const VARIANCE = { project: 9, agent: 0.5, model: 0.5, length: 0.1, word: 0.05, text: 0.5, step: 1.5 };
const NOISE = 0.1;
/** The share of its first variance that a weight regains at each use, so that it can follow a change. */
const DRIFT = { shared: 0.00002, own: 0.005 };
const MAX_WORDS = 24;

interface Weight extends Figures {
  variance: number;
  samples: number;
}

type Feature = readonly [kind: keyof typeof VARIANCE, name: string];

const keyOf = ([kind, name]: Feature): string => `${kind} ${name}`;
const figures = (of: (target: keyof Figures) => number): Figures => ({
  seconds: of('seconds'),
  input_tokens: of('input_tokens'),
  output_tokens: of('output_tokens'),
});

const GATE = '_gate';

export function gateOf(series: string): Work {
  return {
    series,
    step: GATE,
    agent: GATE,
    model: null,
    wording: { start: '', characters: 0, hash: series },
  };
}

export class Predictor {
  readonly #weights = new Map<string, Weight>();
  readonly #agents = new Map<string, { model: string | null; tokens: number; cost_usd: number }>();

  constructor(runs: readonly Run[] = []) {
    for (const run of runs) this.learnRun(run);
  }

  get isEmpty(): boolean {
    return this.#weights.size === 0;
  }

  learnRun({ series, trials, gate }: Run): void {
    for (const trial of trials)
      if (trial.effort && trial.outcome !== 'ignored') this.learn({ ...trial, series }, trial.effort);
    if (gate) this.learn(gateOf(series), gate);
  }

  learn(work: Work, effort: Effort): void {
    const before = this.#agents.get(work.agent);
    const { tokens = 0, cost_usd = 0 } = before?.model === work.model ? before : {};
    this.#agents.set(work.agent, {
      model: work.model,
      tokens: tokens + effort.input_tokens + effort.output_tokens,
      cost_usd: cost_usd + effort.cost_usd,
    });

    const weights = this.#featuresOf(work).map((feature) => this.#loosen(feature));
    const expected = logsOf(weights);
    const errors = figures((target) => Math.log(Math.max(effort[target], FLOOR[target])) - expected[target]);
    const total = weights.reduce((sum, { variance }) => sum + variance, NOISE);
    for (const weight of weights) {
      const share = weight.variance / total;
      for (const target of TARGETS) weight[target] += share * errors[target];
      weight.variance *= 1 - share;
      weight.samples += 1;
    }
  }

  /** The figures are typical ones: about half of the executions take more. */
  predict(work: Work): Forecast {
    const features = this.#featuresOf(work);
    const logs = logsOf(features.flatMap((feature) => this.#weights.get(keyOf(feature)) ?? []));
    const samplesOf = (kind: Feature[0]): number => {
      const feature = features.find(([other]) => other === kind);
      return (feature && this.#weights.get(keyOf(feature))?.samples) ?? 0;
    };
    const basis = (['step', 'agent', 'project'] as const).find((kind) => samplesOf(kind) > 0);
    const { tokens = 0, cost_usd = 0 } = this.#agents.get(work.agent) ?? {};
    return {
      seconds: Number(Math.exp(logs.seconds).toPrecision(4)),
      input_tokens: Math.round(Math.exp(logs.input_tokens)),
      output_tokens: Math.round(Math.exp(logs.output_tokens)),
      usd_per_token: cost_usd > 0 && tokens > 0 ? cost_usd / tokens : null,
      basis: basis ?? 'prior',
      samples: basis ? samplesOf(basis) : 0,
    };
  }

  #featuresOf({ series, step, agent, model, wording }: Work): Feature[] {
    const words = wordsOf(wording.start).slice(0, MAX_WORDS);
    return [
      ['project', ''],
      ['agent', agent],
      ['model', model ?? this.#agents.get(agent)?.model ?? ''],
      ['length', String(Math.round(Math.log2(wording.characters + 1)))],
      ['text', wording.hash],
      ['step', `${series} ${step}`],
      ...words.map((word): Feature => ['word', word]),
    ];
  }

  #loosen(feature: Feature): Weight {
    const [kind] = feature;
    const weight = this.#weights.get(keyOf(feature)) ?? {
      ...figures(() => 0),
      variance: VARIANCE[kind],
      samples: 0,
    };
    this.#weights.set(keyOf(feature), weight);
    weight.variance += VARIANCE[kind] * (kind === 'step' || kind === 'text' ? DRIFT.own : DRIFT.shared);
    return weight;
  }
}

function logsOf(weights: readonly Weight[]): Figures {
  return figures((target) => weights.reduce((sum, weight) => sum + weight[target], Math.log(PRIOR[target])));
}
