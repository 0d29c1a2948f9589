/** The one way in which learned text reaches a prompt. */
import type { Section } from '../agents/brief.js';
import type { AgentContext } from '../agents/context.js';
import { defuse } from '../agents/tools/untrusted.js';
import type { LearningTerms } from '../domain/learning.js';
import type { SubtaskSpec } from '../domain/plan.js';
import { similarPlans } from './history/similar-plans.js';
import { lessonAdvice } from './lessons/recall.js';
import { experienceAdviser } from './experience/adviser.js';
import { readLearning } from './settings.js';

export interface Advice {
  /** Names it in the transcript. */
  readonly id: string;
  readonly text: string;
  /** It is given before any that is not. */
  readonly pinned?: true;
  /** A model wrote it, perhaps from outside text, and no person approved it. */
  readonly unreviewed?: true;
}

/** Resolves to what it has for this execution, the best first. */
export type Adviser = (context: AgentContext, terms: LearningTerms) => Promise<readonly Advice[]>;

const ADVISERS: readonly Adviser[] = [similarPlans, experienceAdviser, lessonAdvice];

const ADVISED_KINDS: readonly SubtaskSpec['kind'][] = [
  'plan',
  'replan',
  'work',
  'mend',
  'delegate',
  'consult',
  'review',
];

/** English averages four bytes a token, so this errs towards giving less. */
const BYTES_PER_TOKEN = 3;

/** On one line, so that no text can open a section of its own. */
const lineOf = ({ text }: Advice): string => `- ${defuse(text).replace(/[\s\u0085]+/g, ' ')}\n`;

/** The advisers take turns, so that none crowds out another. What is too long for the room left is passed over. */
export function fitAdvice(offers: readonly (readonly Advice[])[], maxTokens: number): Advice[] {
  const inTurn = offers
    .flatMap((offer) => offer.map((advice, rank) => ({ advice, rank: advice.pinned ? -1 : rank })))
    .sort((a, b) => a.rank - b.rank);
  let room = maxTokens * BYTES_PER_TOKEN;
  return inTurn.flatMap(({ advice }) => {
    const bytes = Buffer.byteLength(lineOf(advice));
    if (bytes > room) return [];
    room -= bytes;
    return [advice];
  });
}

/** It is journaled, so that a resumed execution reads the same, whatever has been learned or deleted since. */
export async function adviceFor(context: AgentContext): Promise<Advice[]> {
  const { execution, storage } = context;
  const { learning, kind } = execution.dispatch;
  if (!learning || !ADVISED_KINDS.includes(kind)) return [];
  return execution.stepIfAny('advice', async () => {
    const { enabled, advice_tokens } = await readLearning(storage.records, execution.task.project);
    if (!enabled || advice_tokens === 0) return [];
    return fitAdvice(await Promise.all(ADVISERS.map((advise) => advise(context, learning))), advice_tokens);
  });
}

export function adviceSection({ execution, phrase }: AgentContext, advice: readonly Advice[]): Section {
  const lessons = advice.map(lineOf).join('').trimEnd();
  const frame = execution.dispatch.kind === 'review' ? 'advice_for_review' : 'advice';
  return { title: phrase('title_advice'), text: lessons && phrase(frame, { lessons }) };
}
