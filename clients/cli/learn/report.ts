import { trialOf, type Result, type Trial } from '../../../shared/learning/experience/trial.js';
import type { ExperienceDiff } from '../../sdk/index.js';
import { describeDifferences, describeTrial, nameOf } from '../output/experience.js';
import { count, describeDollars, shorten } from '../output/format.js';
import type { Run } from './run.js';
import type { Facts } from './steps.js';

export type Outcome = 'adopted' | 'needs_review' | 'not_adopted' | 'refused' | 'nothing_learned' | 'stopped';

export interface Report {
  readonly outcome: Outcome;
  /** Why it stopped. */
  readonly error: string | null;
  readonly agent: string;
  readonly base: number | null;
  readonly candidate: number | null;
  /** The version that the project uses now. A run that stopped does not ask, since the server may be why. */
  readonly in_use?: number | null;
  readonly changes: ExperienceDiff['items'];
  readonly groups: readonly Facts<'group'>[];
  /** Null until every held-out problem has been tried. */
  readonly trial: Trial | null;
  readonly results: readonly Result[];
  readonly spent: { readonly tasks: number; readonly tokens: number; readonly cost_usd: number };
}

const GROUP_OUTCOMES: Readonly<Record<Facts<'group'>['outcome'], string>> = {
  taught: 'changed the library',
  alike: 'scored alike',
  identical: 'gave one and the same reply',
  outside_text: 'read outside text',
  unusable: 'got no usable answer from the teacher',
  no_change: 'led to no change',
};

export function describeGroup({ problem, passed, outcome, detail }: Facts<'group'>, size: number): string {
  return `${shorten(problem, 60)}: ${passed} of ${size} passed, and the group ${GROUP_OUTCOMES[outcome]}. ${detail}`.trim();
}

export async function reportOf(
  { client, steps, start, options }: Run,
  outcome: Outcome,
  error: string | null,
): Promise<Report> {
  const candidate = steps.find('candidate')?.version ?? null;
  const results = steps.all('result').map(({ result }) => result);
  const tasks = steps.all('rollout', 'reply', 'fault');
  const isTried = results.length === start.held_out.length;
  return {
    outcome,
    error,
    agent: options.agent,
    base: start.base,
    candidate,
    ...(outcome !== 'stopped' && { in_use: (await client.getLearning()).experience_version }),
    changes: steps.find('candidate')?.changes ?? [],
    groups: steps.all('group').map(({ type, name, ...group }) => group),
    trial: isTried ? trialOf(results) : null,
    results,
    spent: {
      tasks: tasks.length,
      tokens: tasks.reduce((sum, { tokens }) => sum + tokens, 0),
      cost_usd: tasks.reduce((sum, { cost_usd }) => sum + cost_usd, 0),
    },
  };
}

function describeGroups({ groups }: Report): string[] {
  const tallies = Object.entries(GROUP_OUTCOMES).flatMap(([outcome, words]) => {
    const { length } = groups.filter((group) => group.outcome === outcome);
    return length > 0 ? [`${length} ${words}`] : [];
  });
  if (groups.length === 0) return [];
  const isStuck = groups.every(({ outcome }) => outcome === 'identical');
  return [
    `Of ${count(groups.length, 'group')}, ${tallies.join(', ')}.`,
    ...(isStuck ? ['Rollouts must differ to teach anything. Serve the model at a temperature above 0.'] : []),
  ];
}

function describeOutcome({ outcome, in_use = null, candidate, error }: Report): string {
  const version = String(candidate);
  switch (outcome) {
    case 'adopted':
      if (in_use !== candidate) return `Version ${version} was adopted, but is not in use now.`;
      return `Version ${version} was adopted. To undo that: muster experience rollback`;
    case 'needs_review':
      return `Version ${version} did no worse, but comes from attempts that read the output of commands. Read its lessons, and if they are sound: muster experience adopt ${version}`;
    case 'not_adopted':
      return `Version ${version} did no worse. To use it: muster experience adopt ${version}`;
    case 'refused':
      return `Version ${version} did worse, so the project keeps ${nameOf(in_use)}.`;
    case 'nothing_learned':
      return `Nothing was learned, so nothing was tried, and the project keeps ${nameOf(in_use)}.`;
    case 'stopped':
      return `Stopped: ${error ?? ''}\nTo continue, run the same command again.`;
  }
}

export function asText(report: Report): string {
  const { changes, trial, base, candidate, spent } = report;
  const cost = spent.cost_usd > 0 ? `, ${describeDollars(spent.cost_usd)}` : '';
  return [
    ...describeGroups(report),
    ...describeDifferences(changes),
    ...(trial ? describeTrial(trial, base, candidate) : []),
    `Spent: ${count(spent.tokens, 'token')}${cost}, in ${count(spent.tasks, 'task')}.`,
    describeOutcome(report),
  ].join('\n');
}
