/** What Muster is held to, judged on the medians of one run. */
import { graphsIn, median, valuesOf, type Measure, type Row } from './results.ts';
import { VARIANTS } from './variants.ts';
import { CHAIN, FAN_OUT, LOAD, STORE_50, STORE_500, UNEVEN } from './workloads.ts';

export interface Verdict {
  readonly target: string;
  readonly value: number;
  readonly bound: number;
  /** Whose figure the bound is, if it is a peer's. */
  readonly setBy?: string | undefined;
  /** Peers that gave no figure, and so may be better than the bound. */
  readonly unmeasured?: readonly string[];
  readonly isMet: boolean;
}

type Bound = Pick<Verdict, 'bound' | 'setBy' | 'unmeasured'>;

const PEERS = VARIANTS.filter(({ system }) => system !== 'muster' && system !== 'bare');

/** The targets for which this run has the figures. */
export function judge(rows: readonly Row[], variant: string): Verdict[] {
  const of = (name: string, measure: Measure): number => median(valuesOf(rows, name, measure));
  const own = (measure: Measure): number => of(variant, measure);
  const peers = (measure: Measure): Bound[] => {
    const measured = PEERS.filter(({ name }) => !Number.isNaN(of(name, measure)));
    const unmeasured = [...new Set(PEERS.map(({ system }) => system))].filter((peer) =>
      measured.every(({ system }) => system !== peer),
    );
    return measured
      .map(({ name }) => ({ bound: of(name, measure), setBy: name, unmeasured }))
      .sort((a, b) => a.bound - b.bound);
  };
  const under = (target: string, value: number, limit: Bound = { bound: NaN }): Verdict => ({
    target,
    value,
    ...limit,
    isMet: value < limit.bound,
  });
  const over = (target: string, value: number, limit: Bound = { bound: NaN }): Verdict => ({
    target,
    value,
    ...limit,
    isMet: value > limit.bound,
  });

  const chain: Measure = { suite: 'speed', workload: CHAIN.name, figure: 'msPerStep' };
  const load: Measure = { suite: 'speed', workload: LOAD.name, figure: 'stepsPerSecond' };
  const fanOut: Measure = { suite: 'speed', workload: FAN_OUT.name, figure: 'ms' };
  const crash: Measure = { suite: 'crash', workload: UNEVEN.name, figure: 'restartToDoneMs' };
  const stored = (workload: string): number => own({ suite: 'storage', workload, figure: 'megabytes' });
  const growth = stored(STORE_500.name) / stored(STORE_50.name);

  return [
    under('Chain, ms a step: less than every peer', own(chain), peers(chain)[0]),
    over('100 tasks, steps a second: more than every peer', own(load), peers(load).at(-1)),
    over('100 tasks: 0.75 of the bare loop', own(load) / of('bare', load), { bound: 0.75 }),
    under('Fan-out, ms: ahead of every peer', own(fanOut), peers(fanOut)[0]),
    under('Fan-out: within 1.25 of the bare loop', own(fanOut) / of('bare', fanOut), { bound: 1.25 }),
    ...graphsIn(rows).map((workload) =>
      under(
        `Graph ${workload}: within 1.02 of the critical path`,
        own({ suite: 'graphs', workload, figure: 'overCriticalPath' }),
        { bound: 1.02 },
      ),
    ),
    under('SIGKILL, ms: resumes by itself, and is done before every peer', own(crash), peers(crash)[0]),
    under('500 steps of 4 KB: under 4 MB', stored(STORE_500.name), { bound: 4 }),
    under('Linear growth: 500 steps store under 11 times what 50 do', growth, { bound: 11 }),
  ].filter(({ value, bound }) => !Number.isNaN(value + bound));
}
