import { parseArgs } from 'node:util';
import { readGraphs } from './graph-files.ts';
import { SUITE_NAMES, VARIANTS, type SuiteName, type Variant } from './variants.ts';
import { CHAIN, FAN_OUT, LOAD, STORE_50, STORE_500, UNEVEN, type Workload } from './workloads.ts';

export interface Plan {
  readonly suite: SuiteName;
  readonly rounds: number;
  readonly variants: readonly Variant[];
  readonly workloads: readonly Workload[];
}

export interface Options {
  readonly plans: readonly Plan[];
  readonly warmUpTasks: number;
  readonly musterRunner: readonly string[];
  readonly out: string | undefined;
}

const DEFAULT_ROUNDS: Readonly<Record<SuiteName, number>> = { speed: 5, graphs: 1, crash: 3, storage: 1 };

const FLAGS = {
  suites: { type: 'string' },
  variants: { type: 'string' },
  workloads: { type: 'string' },
  rounds: { type: 'string' },
  all: { type: 'boolean', default: false },
  graphs: { type: 'string' },
  'warm-up': { type: 'string', default: '20' },
  'server-flags': { type: 'string', default: '' },
  'server-launcher': { type: 'string', default: '' },
  out: { type: 'string' },
} as const;

const wordsOf = (text: string): string[] => text.split(' ').filter(Boolean);

function wholeNumber(flag: string, text: string, least: number): number {
  if (/^\d+$/.test(text) && Number(text) >= least) return Number(text);
  throw new Error(`--${flag} is "${text}", and must be a whole number of at least ${least}.`);
}

/** Says whether a name is in a flag's list. With no flag, every name is. */
function chooser(
  flag: string,
  list: string | undefined,
  known: readonly string[],
): (name: string) => boolean {
  const chosen = list?.split(',') ?? known;
  const unknown = chosen.find((name) => !known.includes(name));
  if (unknown === undefined) return (name) => chosen.includes(name);
  throw new Error(`--${flag} has "${unknown}". Choose from ${[...new Set(known)].join(', ')}.`);
}

export function readOptions(args: string[]): Options {
  const { values } = parseArgs({ args, options: FLAGS });
  const workloads: Record<SuiteName, Workload[]> = {
    speed: [CHAIN, FAN_OUT, LOAD],
    graphs: [UNEVEN, ...(values.graphs === undefined ? [] : readGraphs(values.graphs))],
    crash: [UNEVEN],
    storage: [STORE_50, STORE_500],
  };
  const namesOf = (all: readonly { name: string }[]): string[] => all.map(({ name }) => name);
  const hasSuite = chooser('suites', values.suites, SUITE_NAMES);
  const hasVariant = chooser('variants', values.variants, namesOf(VARIANTS));
  const hasWorkload = chooser('workloads', values.workloads, namesOf(Object.values(workloads).flat()));
  const runsOutdone = values.all || values.variants !== undefined;

  const plans = SUITE_NAMES.filter(hasSuite)
    .map((suite) => ({
      suite,
      rounds: values.rounds === undefined ? DEFAULT_ROUNDS[suite] : wholeNumber('rounds', values.rounds, 1),
      workloads: workloads[suite].filter(({ name }) => hasWorkload(name)),
      variants: VARIANTS.filter(
        ({ name, suites, outdoneIn = [] }) =>
          hasVariant(name) && (suites.includes(suite) || (runsOutdone && outdoneIn.includes(suite))),
      ),
    }))
    .filter((plan) => plan.workloads.length > 0 && plan.variants.length > 0);
  if (plans.length === 0) throw new Error('None of these variants runs these suites and workloads.');

  return {
    plans,
    warmUpTasks: wholeNumber('warm-up', values['warm-up'], 0),
    musterRunner: [
      ...wordsOf(values['server-launcher']),
      process.execPath,
      ...wordsOf(values['server-flags']),
    ],
    out: values.out,
  };
}
