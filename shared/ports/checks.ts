import type { Check, CheckResult, TestOutcomes } from '../domain/checks.js';
import type { CheckEnvironment } from '../domain/environment.js';
import type { TaskRef } from './storage.js';

export interface FileContent {
  readonly path: string;
  readonly bytes: Uint8Array;
  readonly executable: boolean;
  /** The blob that holds these bytes, and where in it, so that a sandbox elsewhere can fetch them itself. */
  readonly stored?: { readonly key: string; readonly offset: number } | undefined;
}

/** A file that a command wrote, or with null bytes deleted. */
export interface ProducedFile {
  readonly path: string;
  readonly bytes: Uint8Array | null;
  readonly executable: boolean;
}

export interface CheckRequest {
  readonly task: TaskRef;
  readonly check: Check;
  readonly files: readonly FileContent[];
  /**
   * The paths that the user supplied. Their tests must be seen to run, unless the user's own command or
   * script leaves them out. Default: every test counts as the user's, and every script as an agent's.
   */
  readonly supplied?: readonly string[] | undefined;
  /** Where checks wait for a turn, the higher goes first. Default: 0. */
  readonly priority?: number | undefined;
  readonly environment?: CheckEnvironment | undefined;
  /** The ids of tests that may fail. A check passes if nothing else is wrong with it. */
  readonly waived?: readonly string[] | undefined;
  /**
   * An agent's command, not evidence: it passes on exit 0, it may change the files, and what it
   * changed comes back in `produced`. Default: false.
   */
  readonly isCommand?: boolean | undefined;
}

export interface CheckRun {
  readonly result: CheckResult;
  readonly outcomes: TestOutcomes;
  /** Whether it failed for its set-up, as when dependencies do not install or its program does not exist. */
  readonly isBroken: boolean;
  readonly produced: readonly ProducedFile[];
}

export type LockRequest = Pick<CheckRequest, 'task' | 'files' | 'environment' | 'priority'>;

export interface PackageName {
  readonly ecosystem: 'npm' | 'PyPI';
  readonly name: string;
}

export interface LookUpRequest {
  readonly task: TaskRef;
  readonly packages: readonly PackageName[];
}

/** A package's newest release, with why its makers advise against it if they do; or why that is not known. */
export type Latest =
  { readonly version: string; readonly deprecated?: string | undefined } | { readonly problem: string };

/** Runs a check on a copy of the files, in the deployment's sandbox, and judges what happened. */
export interface CheckRunner {
  /**
   * A check that fails, times out or cannot be trusted is a result. It throws `sandbox_unavailable` when
   * no change to the files could help, and rejects when the signal aborts, leaving no process behind.
   */
  run(request: CheckRequest, signal: AbortSignal): Promise<CheckRun>;
  /**
   * Brings the lockfiles up to date with the manifests, and resolves to those that changed. Throws
   * `invalid_input`, with the package manager's words, if the dependencies cannot be resolved.
   */
  lock(request: LockRequest, signal: AbortSignal): Promise<readonly ProducedFile[]>;
  /** Asks the registries that installs use, so that only the installer needs their tokens. One answer for each package. */
  lookUp(request: LookUpRequest, signal: AbortSignal): Promise<readonly Latest[]>;
}

export interface Sandbox extends CheckRunner {
  /** Really starts something in it, and resolves to the name of the isolation. Throws `sandbox_unavailable`. */
  probe(): Promise<string>;
}
