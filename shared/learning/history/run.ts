/** What is kept of one finished task. All that is known of skills, durations and plans is worked out from these. */
import { derivedId } from '../../hash.js';

/** `unchecked` work was delivered and nothing judged it. `ignored` says nothing about the agent. */
export const OUTCOMES = ['stood', 'unchecked', 'failed', 'ignored'] as const;

export type Outcome = (typeof OUTCOMES)[number];

export interface Effort {
  /** Time at work, without waits for people, other agents or a provider. */
  readonly seconds: number;
  readonly input_tokens: number;
  readonly output_tokens: number;
  readonly cost_usd: number;
}

/** A text as the model of durations sees it. */
export interface Wording {
  readonly start: string;
  readonly characters: number;
  readonly hash: string;
}

/** What one agent made of one subtask. */
export interface Trial {
  readonly id: string;
  /** The same for every copy of a workflow's step. */
  readonly step: string;
  readonly is_child: boolean;
  readonly agent: string;
  readonly skill: string | null;
  readonly model: string | null;
  readonly wording: Wording;
  readonly outcome: Outcome;
  readonly why: string;
  /** Null unless the agent delivered. */
  readonly effort: Effort | null;
  readonly depends_on: readonly string[];
  /** When the attempt that delivered began and ended. */
  readonly delivered: { readonly from_ms: number; readonly to_ms: number } | null;
  /** When each attempt began that failed through no outside fault. */
  readonly setbacks_ms: readonly number[];
  /** The subtasks to which it put a question. */
  readonly asked: readonly string[];
  readonly files: readonly string[];
  /** The dependencies that left no files, and of whose output its own shows no trace. */
  readonly unused: readonly string[];
}

export interface Run {
  readonly task_id: string;
  readonly goal: string;
  readonly workflow: string | null;
  /** The same for every run of a workflow, or of a plan with the same ids. */
  readonly series: string;
  readonly status: 'completed' | 'failed' | 'cancelled';
  readonly finished_at: string;
  /** Which of its texts a person wrote or approved. No other is shown to a model. */
  readonly vouched: { readonly goal: boolean; readonly plan: boolean };
  /** Whether every subtask of the plan is among the trials. */
  readonly is_whole: boolean;
  readonly trials: readonly Trial[];
  /** Validation, review, mending and packaging together. Null if it passed no gate. */
  readonly gate: Effort | null;
  /** How long each of a workflow's fan-outs, loops and nested workflows took, from its start to its end. */
  readonly groups: readonly { readonly step: string; readonly seconds: number }[];
  readonly pinned: boolean;
  readonly edited: boolean;
}

export const MAX_GOAL_CHARACTERS = 300;
const MAX_WORDING_CHARACTERS = 240;

export function wordingOf(text: string): Wording {
  const start = text.slice(0, MAX_WORDING_CHARACTERS);
  return { start, characters: text.length, hash: derivedId(text).slice(0, 10) };
}

/** The distinct words of three letters or more, in order. */
export function distinctWordsOf(text: string): string[] {
  return [...new Set(text.toLowerCase().match(/[\p{L}\p{N}]{3,}/gu))];
}

/** Dependencies are left out, so that a plan stays in its series when somebody rewires it. */
export function seriesOf(workflow: string | null | undefined, ids: readonly string[]): string {
  return workflow ? `workflow/${workflow}` : derivedId(ids.toSorted().join());
}

export const hasSucceeded = ({ outcome }: Trial): boolean => outcome === 'stood' || outcome === 'unchecked';

/** The plan's subtasks, each with the last agent that had it. */
export function planOf({ trials }: Run): Trial[] {
  return [...new Map(trials.filter(({ is_child }) => !is_child).map((trial) => [trial.id, trial])).values()];
}
