/**
 * What the API and the scheduler ask of the adapters. They hold neither an adapter's code nor its secrets, so in
 * AWS each question is an invocation of the publisher's function. Questions and answers are JSON.
 */
import type { Verdict } from '../diagnostics/diagnosis.js';
import type { Problem } from '../errors.js';
import type { Prospect } from './adapter.js';
import type { Integration } from './integration.js';

/** A question is given up in time for the API to answer its own caller. */
export const DESK_TIMEOUT_MS = 22_000;

export interface Named {
  readonly project: string;
  readonly name: string;
}

type Options = Readonly<Record<string, unknown>>;

/** An input whose files have been stored. */
export interface StoredInput {
  readonly goal: string | null;
  readonly text: string | null;
  readonly workspace: string | null;
  readonly commit: string | null;
}

/** A problem's field is relative to the target or the input: `options.base`, or empty for the whole. */
export interface Desk {
  /** Calls no service. */
  validate(question: { integration: Integration }): Promise<Problem[]>;
  check(question: Named): Promise<Verdict>;
  /** Whether a task could publish there or, with no `publishing`, use its tools. */
  admit(question: Named & { publishing?: { options: Options; task: Prospect } }): Promise<Problem[]>;
  read(
    question: Named & { options: Options; wantsFiles: boolean },
  ): Promise<StoredInput | Problem[] | { unavailable: string }>;
  /** Whether agents have a search provider. Its key is among theirs, which the asker may not read. */
  canSearch(question: object): Promise<boolean>;
}

export type Question = {
  [Method in keyof Desk]: { ask: Method; about: Parameters<Desk[Method]>[0] };
}[keyof Desk];

/** A desk that passes each question on. */
export function deskBehind(pass: (question: Question) => Promise<unknown>): Desk {
  const asking =
    (ask: keyof Desk) =>
    <Answer>(about: object): Promise<Answer> =>
      pass({ ask, about } as Question) as Promise<Answer>;
  return {
    validate: asking('validate'),
    check: asking('check'),
    admit: asking('admit'),
    read: asking('read'),
    canSearch: asking('canSearch'),
  };
}

export function answer(desk: Desk, { ask, about }: Question): Promise<unknown> {
  return desk[ask](about as never);
}
