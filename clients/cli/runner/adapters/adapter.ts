import { z } from 'zod';
import type {
  Capability,
  ProgramOrder,
  RunError,
  Spent,
  ToolEvent,
} from '../../../../shared/runners/protocol.js';

export interface Request extends Pick<ProgramOrder, 'access' | 'model' | 'max_usd'> {
  /** Whether both the machine's owner and the agent's permissions let the program run commands that nothing confines. */
  readonly allowCommands: boolean;
}

export interface Invocation {
  readonly args: readonly string[];
  readonly env?: Readonly<Record<string, string>>;
  /** What holds the program in, for the manifest. */
  readonly isolation: string;
}

/** What one line of a program's output says. */
export interface News {
  readonly tools?: readonly ToolEvent[];
  /** The total so far, or those parts of it that changed. */
  readonly spent?: Partial<Spent>;
  /** How the run ended. A later ending replaces it. */
  readonly ending?: { readonly answer: string } | { readonly error: RunError };
}

/** All that differs between programs. Each takes its prompt on stdin, and prints one JSON event a line. */
export interface Adapter {
  readonly program: string;
  readonly capabilities: readonly Capability[];
  invoke(request: Request): Invocation;
  /** Gives the reader of one run's events. It throws on an event of a known type and an unknown shape. */
  reader(): (event: { readonly type: string }) => News;
}

export const count = z
  .number()
  .min(0)
  .transform(Math.round)
  .nullish()
  .transform((value) => value ?? 0);

const TELLING_ARGUMENTS = ['command', 'file_path', 'filePath', 'pattern', 'path', 'url'];

/** The argument that tells most about a tool call. */
export function detailOf(input: Readonly<Record<string, unknown>> = {}): string {
  return TELLING_ARGUMENTS.map((name) => input[name]).find((value) => typeof value === 'string') ?? '';
}

export function flag(name: string, value: string | null): string[] {
  return value === null ? [] : [name, value];
}

export function failure(message: string): News['ending'] {
  return { error: { code: 'program_failed', message } };
}
