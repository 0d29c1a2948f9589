import type { Trial } from '../../../shared/learning/experience/trial.js';
import type { ExperienceDiff, ExperienceLesson } from '../../sdk/index.js';
import { count } from './format.js';

const SIGNIFICANCE = 0.05;

export const nameOf = (version: number | null): string =>
  version === null ? 'no library' : `version ${version}`;

export function describeLesson({ id, agent, text, pinned }: ExperienceLesson): string {
  return `${id} (${agent}${pinned ? ', pinned' : ''}): ${text}`;
}

export function describeDifferences(items: ExperienceDiff['items']): string[] {
  return items.flatMap(({ before, after }) => [
    ...(before ? [`- ${describeLesson(before)}`] : []),
    ...(after ? [`+ ${describeLesson(after)}`] : []),
  ]);
}

export function describeTrial(trial: Trial, base: number | null, version: number | null): string[] {
  const { problems, pairs, before, after, better, worse, p_value } = trial;
  const chance = p_value < SIGNIFICANCE ? 'is unlikely to be chance' : 'could well be chance';
  const p = p_value < 0.001 ? 'p < 0.001' : `p = ${p_value.toPrecision(2)}`;
  return [
    `On ${count(problems, 'held-out problem')}, ${before} of ${count(pairs, 'rollout')} passed with ${nameOf(base)}, and ${after} with ${nameOf(version)}.`,
    better + worse === 0
      ? 'No problem scored differently, so nothing shows that it helps.'
      : `It did better on ${better} and worse on ${worse}, which ${chance} (sign test, ${p}).`,
  ];
}
