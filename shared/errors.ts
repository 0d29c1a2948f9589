export type ErrorCode =
  | 'invalid_input'
  | 'unauthorized'
  | 'forbidden'
  | 'not_found'
  | 'wrong_state'
  | 'idempotency_conflict'
  | 'version_conflict'
  | 'too_large'
  | 'rate_limited'
  | 'bad_settings'
  | 'no_model'
  | 'model_failed'
  | 'agent_failed'
  | 'sandbox_unavailable'
  | 'folder_in_use'
  | 'unreadable_data'
  | 'unavailable';

/** One thing wrong with an input: where it is, and what to do about it. */
export interface Problem {
  readonly field: string;
  readonly message: string;
  /** For a text that a person wrote. Lines and columns count from 1. */
  readonly file?: string | undefined;
  readonly line?: number | undefined;
  readonly column?: number | undefined;
}

export interface MusterErrorOptions {
  readonly cause?: unknown;
  /** Whether the same operation may succeed later. Default: false. */
  readonly retryable?: boolean;
  readonly problems?: readonly Problem[];
}

/**
 * The root of every fault that Muster throws on purpose. The message is fit to show to a user:
 * it says what was received, what was expected and the remedy. Only the API maps codes to HTTP.
 */
export class MusterError extends Error {
  readonly code: ErrorCode;
  readonly retryable: boolean;
  readonly problems: readonly Problem[];

  constructor(code: ErrorCode, message: string, options: MusterErrorOptions = {}) {
    super(message, { cause: options.cause });
    this.name = new.target.name;
    this.code = code;
    this.retryable = options.retryable ?? false;
    this.problems = options.problems ?? [];
  }
}

const MAX_PROBLEMS_SHOWN = 10;

/** As in `poet.yaml:3:9: tools[0]: …`, which editors can follow. */
export function describeProblem({ file, line, column = 1, field, message }: Problem): string {
  const position = line && (file ? `${file}:${line}:${column}` : `line ${line}, column ${column}`);
  return [position ?? file, field, message].filter(Boolean).join(': ');
}

export function describeProblems(problems: readonly Problem[]): string {
  const shown = problems.slice(0, MAX_PROBLEMS_SHOWN).map(describeProblem);
  const hidden = problems.length - shown.length;
  return shown.join('; ') + (hidden > 0 ? `; and ${hidden} more` : '');
}

export function invalidInput(problems: readonly Problem[]): MusterError {
  return new MusterError('invalid_input', describeProblems(problems), {
    problems: problems.slice(0, MAX_PROBLEMS_SHOWN),
  });
}

/** Turns a schema's issues into problems, with fields written as in `plan.subtasks[2].id`. */
export function problemsOf(error: {
  readonly issues: readonly { readonly path: readonly PropertyKey[]; readonly message: string }[];
}): Problem[] {
  return error.issues.map(({ path, message }) => ({
    field: path
      .map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`))
      .join('')
      .replace(/^\./, ''),
    message,
  }));
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function hasCode(error: unknown, ...codes: ErrorCode[]): error is MusterError {
  return error instanceof MusterError && codes.includes(error.code);
}

/** The problems of a part, as problems of the whole that holds it in the field `parent`. */
export function under(parent: string, problems: readonly Problem[]): Problem[] {
  return problems.map(({ field, message }) => ({
    field: [parent, field].filter(Boolean).join('.'),
    message,
  }));
}
