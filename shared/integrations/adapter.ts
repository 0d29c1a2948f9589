/** What an adapter is, and what it is given. This is `muster-agents/adapter`; Muster's own adapters use nothing more. */
import { z } from 'zod';
import type { Manifest } from '../packages/manifest.js';

export { AdapterError, Pause } from './errors.js';
export { z, type Manifest };

/** One of a project's integrations, ready for use. */
export interface Connection<Settings = unknown> {
  readonly name: string;
  /** The service's base URL, with no trailing slash. Empty if neither the integration nor its adapter has one. */
  readonly url: string;
  readonly settings: Settings;
  /**
   * Authenticates requests to the origin of `url`, refuses private addresses, and retries what is safe to retry.
   * Give it to an SDK in place of a token, with the SDK's own retries off.
   */
  readonly fetch: typeof fetch;
  /** The value of one of the adapter's `secrets`. */
  readonly secret: (slot: string) => string;
  readonly signal: AbortSignal;
  readonly sleep: (ms: number) => Promise<void>;
}

export interface PublishedFile {
  readonly path: string;
  readonly bytes: number;
  readonly executable: boolean;
  readonly read: () => Promise<Uint8Array>;
}

/** A side is null where the file does not exist. */
export interface FileChange {
  readonly path: string;
  readonly before: PublishedFile | null;
  readonly after: PublishedFile | null;
}

export interface StepAttempt {
  /** An earlier try began and left no result. Look for what it did before doing it again. */
  readonly mayHaveRun: boolean;
}

/** Work that has passed the gate. Its text comes from users and models, so escape it for wherever it goes. */
export interface Publication<Options = unknown> {
  /** The same for every try at publishing these files of this task to this target, and different for any other. */
  readonly key: string;
  readonly options: Options;
  readonly task: {
    readonly id: string;
    /** The goal's first line. */
    readonly title: string;
    readonly goal: string;
    /** The schedule that started it. */
    readonly schedule: string | null;
    /** The range that the schedule's firing covers. */
    readonly firing: { readonly from_date: string; readonly to_date: string } | null;
    /** What it took from an integration: the `read` of its request. */
    readonly input: { readonly from: string; readonly options: Readonly<Record<string, unknown>> } | null;
  };
  /** The package's manifest, which holds the evidence. */
  readonly manifest: Manifest;
  readonly files: readonly PublishedFile[];
  /** How the files differ from those that the task was given. */
  readonly change: {
    /** The commit that it was said to start from. */
    readonly commit: string | null;
    readonly files: readonly FileChange[];
    /** Visits every file that it was given, in no order. */
    readonly eachGiven: (visit: (file: InputFile) => void) => Promise<void>;
  };
  /** A file as text. Default: the one Markdown file that the task wrote. */
  readonly document: (path?: string) => Promise<string>;
  /**
   * Runs `work` until it has once succeeded, and from then on gives its stored result, whatever the execution.
   * The result must be JSON of at most 100 KB. Before a step, the publish may move to another worker.
   */
  readonly step: <Value>(name: string, work: (attempt: StepAttempt) => Promise<Value>) => Promise<Value>;
}

export interface Publisher<Settings = unknown, Options = unknown> {
  /** Parses a target's `options`. */
  readonly options: z.ZodType<Options>;
  /** Throws to refuse a task or a schedule before anything is spent. Default: the adapter's `check`. */
  admit?(connection: Connection<Settings>, options: Options, task: Prospect): Promise<unknown>;
  /** It may be run again from the start at any point, so whatever must happen once goes in a step. */
  publish(connection: Connection<Settings>, publication: Publication<Options>): Promise<{ url?: string }>;
}

/** What is known of a task before it starts. */
export interface Prospect {
  /** The commit that its files come from. */
  readonly commit: string | null;
  readonly input: Publication['task']['input'];
}

export interface AdapterTool<Settings = unknown, Arguments = unknown> {
  /** Agents know it as `INTEGRATION__NAME`. */
  readonly name: string;
  readonly description: string;
  readonly parameters: z.ZodType<Arguments>;
  /** After a crash, a call that `reads` or is `repeatable` is made again. About one that is `once`, a person is asked. */
  readonly effect: 'reads' | 'repeatable' | 'once';
  run(parsed: Arguments, connection: Connection<Settings>): Promise<string>;
}

export interface InputFile {
  readonly path: string;
  readonly content: Uint8Array;
  readonly executable: boolean;
}

/** What a task starts from. */
export interface Input {
  /** A goal, for a task that gives none. */
  readonly goal?: string;
  /** Agents see it after the goal, marked as untrusted. */
  readonly text?: string;
  readonly files?: readonly InputFile[];
  /** The paths of what could not be given as a file, such as links. Agents are told of them. */
  readonly omitted?: readonly string[];
  /** The commit that the files are from. */
  readonly commit?: string;
}

export interface Reader<Settings = unknown, Options = unknown> {
  readonly options: z.ZodType<Options>;
  /** `wantsFiles` is false for a task that brings its own. */
  read(connection: Connection<Settings>, options: Options, task: { wantsFiles: boolean }): Promise<Input>;
}

export interface Adapter<Settings = unknown, Options = unknown, InputOptions = unknown> {
  /** Lower-case letters, digits and hyphens. */
  readonly kind: string;
  /** For an integration that gives no `url`. */
  readonly url?: string;
  /** Refuses an integration that has no `auth`. */
  readonly needsAuth?: boolean;
  /** Parses an integration's `settings`. Default: it has none. */
  readonly settings?: z.ZodType<Settings>;
  /** The secrets that it needs besides those of `auth`: what each is, by its slot. */
  readonly secrets?: Readonly<Record<string, string>>;
  /** Tries the access and changes nothing. Resolves to a sentence for `muster doctor`, or throws. */
  check(connection: Connection<Settings>): Promise<string>;
  /** Whether a request that HTTP does not call idempotent, such as a search by POST, may be sent twice. */
  isRepeatable?(method: string, url: URL): boolean;
  /** For a service that throttles with something other than 429: how many milliseconds this response asks for. */
  waitAfter?(response: Response): number | undefined | Promise<number | undefined>;
  readonly publisher?: Publisher<Settings, Options>;
  readonly tools?: readonly AdapterTool<Settings>[];
  readonly input?: Reader<Settings, InputOptions>;
}

/** Gives its argument back, with its types inferred. An adapter's module exports it as its default. */
export function defineAdapter<Settings = unknown, Options = unknown, InputOptions = unknown>(
  adapter: Adapter<Settings, Options, InputOptions>,
): Adapter<Settings, Options, InputOptions> {
  return adapter;
}

export function defineTool<Settings, Arguments>(
  tool: AdapterTool<Settings, Arguments>,
): AdapterTool<Settings> {
  return tool;
}
