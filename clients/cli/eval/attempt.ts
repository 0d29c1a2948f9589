import { z } from 'zod';
import type { JournalFormat } from './journal.js';
import type { Assignment } from './problem.js';

export const CONTESTANTS = ['plain', 'team'] as const;
export type Contestant = (typeof CONTESTANTS)[number];

export interface AnswerFile {
  readonly path: string;
  readonly bytes: Uint8Array;
  readonly executable: boolean;
}

export interface Answer {
  /** The whole project, or undefined if nothing was released. */
  readonly files: readonly AnswerFile[] | undefined;
  /** Why nothing was released, or with what assurance it was. */
  readonly detail: string;
  readonly input_tokens: number;
  readonly output_tokens: number;
  readonly task_id: string | null;
}

/** Throws if it could not try, as when the endpoint is down. That says nothing of the model, so it is not a result. */
export type Solver = (assignment: Assignment, signal: AbortSignal) => Promise<Answer>;

const attemptSchema = z.object({
  id: z.string(),
  contestant: z.enum(CONTESTANTS),
  outcome: z.enum(['solved', 'wrong', 'held_back']),
  detail: z.string(),
  input_tokens: z.number(),
  output_tokens: z.number(),
  /** Without the hidden tests' time. */
  seconds: z.number(),
  task_id: z.string().nullable(),
});

export type Attempt = z.infer<typeof attemptSchema>;

export const ATTEMPTS: JournalFormat<Attempt> = {
  schema: attemptSchema,
  noun: 'an attempt',
  keyOf: ({ id, contestant }) => [id, contestant],
};

export function asAnswerFiles(files: Assignment['files']): AnswerFile[] {
  return Object.entries(files).map(([path, text]) => ({ path, bytes: Buffer.from(text), executable: false }));
}
