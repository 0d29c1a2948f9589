/**
 * Predicts time and tokens from their logarithms, and learns one execution at a time. A linear model covers any work, by
 * its agent, model and words. A step that has run before has a moving mean of its own, and the linear model then adds
 * only what is different this time.
 */
import { distinctWordsOf, type Effort, type Run, type Wording } from './run.js';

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

/** How far each kind of feature may move a logarithm, as a variance, and how much no feature explains. */
const VARIANCE = { project: 9, agent: 1, model: 0.5, length: 0.1, word: 0.05, text: 0.3 };
const NOISE = 0.5;
/** What an agent's or a model's variance regains at each use, so that its weight can follow a change. */
const DRIFT = 0.0005;
/** A step's mean is a plain one at first, and then gives this much weight to the latest run. */
const LEAST_GAIN = 0.2;
const MAX_WORDS = 24;

interface Weight extends Figures {
  variance: number;
  samples: number;
}

type Feature = readonly [kind: keyof typeof VARIANCE, name: string];

/** `logs` is the step's mean for work with these features, which are those of its latest run. */
interface Step {
  readonly logs: Figures;
  readonly features: readonly Feature[];
  readonly samples: number;
}

const keyOf = ([kind, name]: Feature): string => `${kind} ${name}`;
const gainAt = (samples: number): number => Math.max(1 / samples, LEAST_GAIN);
const stepKeyOf = ({ series, step, agent }: Work): string => `${series} ${step} ${agent}`;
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
  readonly #steps = new Map<string, Step>();
  readonly #groups = new Map<string, { seconds: number; samples: number }>();
  readonly #agents = new Map<string, { model: string | null; tokens: number; cost_usd: number }>();

  constructor(runs: readonly Run[] = []) {
    for (const run of runs) this.learnRun(run);
  }

  get isEmpty(): boolean {
    return this.#weights.size === 0;
  }

  learnRun({ series, trials, gate, groups }: Run): void {
    for (const trial of trials)
      if (trial.effort && trial.outcome !== 'ignored') this.learn({ ...trial, series }, trial.effort);
    if (gate) this.learn(gateOf(series), gate);
    for (const { step, seconds } of groups) {
      const { seconds: mean = 0, samples = 0 } = this.#groups.get(`${series} ${step}`) ?? {};
      this.#groups.set(`${series} ${step}`, {
        seconds: mean + gainAt(samples + 1) * (seconds - mean),
        samples: samples + 1,
      });
    }
  }

  /** A group's members are not known until it runs, so it is predicted whole, and only from its own earlier runs. */
  predictGroup(series: string, step: string): number | undefined {
    const group = this.#groups.get(`${series} ${step}`);
    return group && Number(group.seconds.toPrecision(4));
  }

  learn(work: Work, effort: Effort): void {
    const before = this.#agents.get(work.agent);
    const { tokens = 0, cost_usd = 0 } = before?.model === work.model ? before : {};
    this.#agents.set(work.agent, {
      model: work.model,
      tokens: tokens + effort.input_tokens + effort.output_tokens,
      cost_usd: cost_usd + effort.cost_usd,
    });

    const features = this.#featuresOf(work);
    const actual = figures((target) => Math.log(Math.max(effort[target], FLOOR[target])));
    this.#fit(features, actual);
    const step = this.#steps.get(stepKeyOf(work));
    const samples = (step?.samples ?? 0) + 1;
    const expected = this.#logsOf(features, step);
    const gain = gainAt(samples);
    const logs = figures((target) => expected[target] + gain * (actual[target] - expected[target]));
    this.#steps.set(stepKeyOf(work), { logs, features, samples });
  }

  /** The figures are typical ones: about half of the executions take more. */
  predict(work: Work): Forecast {
    const step = this.#steps.get(stepKeyOf(work));
    const logs = this.#logsOf(this.#featuresOf(work), step);
    const samples = {
      step: step?.samples ?? 0,
      agent: this.#weights.get(keyOf(['agent', work.agent]))?.samples ?? 0,
      project: this.#weights.get(keyOf(['project', '']))?.samples ?? 0,
      prior: 0,
    };
    const basis = BASES.find((kind) => samples[kind] > 0) ?? 'prior';
    const { tokens = 0, cost_usd = 0 } = this.#agents.get(work.agent) ?? {};
    return {
      seconds: Number(Math.exp(logs.seconds).toPrecision(4)),
      input_tokens: Math.round(Math.exp(logs.input_tokens)),
      output_tokens: Math.round(Math.exp(logs.output_tokens)),
      usd_per_token: cost_usd > 0 && tokens > 0 ? cost_usd / tokens : null,
      basis,
      samples: samples[basis],
    };
  }

  #featuresOf({ agent, model, wording }: Work): Feature[] {
    const words = distinctWordsOf(wording.start).slice(0, MAX_WORDS);
    return [
      ['project', ''],
      ['agent', agent],
      ['model', model ?? this.#agents.get(agent)?.model ?? ''],
      ['length', String(Math.round(Math.log2(wording.characters + 1)))],
      ['text', wording.hash],

      ...words.map((word): Feature => ['word', word]),
    ];
  }

  /** Each weight takes a share of the error in proportion to its variance: a Kalman filter with no covariances. */
  #fit(features: readonly Feature[], actual: Figures): void {
    const expected = this.#logsOf(features);
    const weights = features.map((feature) => {
      const [kind] = feature;
      const weight = this.#weights.get(keyOf(feature)) ?? {
        ...figures(() => 0),
        variance: VARIANCE[kind],
        samples: 0,
      };
      this.#weights.set(keyOf(feature), weight);
      if (kind === 'agent' || kind === 'model') weight.variance += DRIFT;
      return weight;
    });
    const total = weights.reduce((sum, { variance }) => sum + variance, NOISE);
    for (const weight of weights) {
      const share = weight.variance / total;
      for (const target of TARGETS) weight[target] += share * (actual[target] - expected[target]);
      weight.variance *= 1 - share;
      weight.samples += 1;
    }
  }

  #logsOf(features: readonly Feature[], step?: Step): Figures {
    const weights = features.flatMap((feature) => this.#weights.get(keyOf(feature)) ?? []);
    const linear = figures((target) =>
      weights.reduce((sum, weight) => sum + weight[target], Math.log(PRIOR[target])),
    );
    if (!step) return linear;
    const before = this.#logsOf(step.features);
    return figures((target) => step.logs[target] + linear[target] - before[target]);
  }
}
