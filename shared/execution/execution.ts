import type { Contents } from '../core/contents.js';
import type { Journal, JournalEntry, StepName } from '../core/journal.js';
import { addressOf, type Dispatch } from '../domain/dispatch.js';
import type { Outcome, Report } from '../domain/report.js';
import type { AgentRequest, AgentResponse } from '../domain/requests.js';
import { addSandboxUse, type SandboxUse } from '../domain/sandbox-use.js';
import { excerpt } from '../domain/stored-text.js';
import { MusterError } from '../errors.js';
import type { Clock } from '../ports/clock.js';
import type { TaskRef } from '../ports/storage.js';

/** Ends a dispatch from anywhere inside it. Waiting holds no compute: the next dispatch replays up to here. */
export class Halt extends Error {
  constructor(readonly outcome: Outcome) {
    super(outcome.kind);
  }
}

/** A longer wait gives the slot back and comes again as a new dispatch. */
const MAX_SLEEP_MS = 2_000;
const MAX_QUESTION_CHARACTERS = 4_000;

type Asked = Omit<Extract<Outcome, { kind: 'escalated' }>, 'kind' | 'request_id'>;

export interface ExecutionContext {
  readonly task: TaskRef;
  readonly dispatch: Dispatch;
  readonly contents: Contents;
  readonly journal: Journal;
  readonly clock: Clock;
  /** Aborts, with a `Halt` as its reason, when the work must stop at once. */
  readonly signal: AbortSignal;
  /** Whether the worker is too near its end to begin anything long. */
  readonly isClosing: () => boolean;
  readonly flush: () => Promise<void>;
  readonly report: (report: Report) => Promise<void>;
}

/**
 * Lets an agent's code run straight through, again and again, with each effect happening once. A step that
 * the journal holds gives its recorded value; the first that it lacks is done, and recorded before it returns.
 */
export class Execution {
  readonly task: TaskRef;
  readonly dispatch: Dispatch;
  readonly contents: Contents;
  readonly signal: AbortSignal;
  readonly #context: ExecutionContext;
  readonly #recorded: readonly JournalEntry[];
  #position = 0;
  /** What the step under way has run so far. */
  #sandbox: SandboxUse | undefined;

  constructor(context: ExecutionContext) {
    ({ task: this.task, dispatch: this.dispatch, contents: this.contents, signal: this.signal } = context);
    this.#context = context;
    this.#recorded = context.journal.entries.filter(({ type }) => type !== 'end');
  }

  /** The number of the next step. It is the same on every replay. */
  get position(): number {
    return this.#position;
  }

  /** The entry that was last replayed or recorded. */
  get latestEntry(): JournalEntry | undefined {
    return this.#recorded[this.#position - 1] ?? this.#context.journal.entries.at(-1);
  }

  get isReplaying(): boolean {
    return this.#position < this.#recorded.length;
  }

  /** The tools that the next call was offered, if the journal holds that call. */
  get recordedOffer(): readonly string[] | undefined {
    let offer: readonly string[] = [];
    for (const [position, entry] of this.#recorded.entries()) {
      if (entry.type !== 'call') continue;
      offer = entry.turn?.tools ?? offer;
      if (position >= this.#position) return offer;
    }
    return undefined;
  }

  /** How many dispatches in a row have ended in a wait, with nothing done. */
  get deferrals(): number {
    const { entries } = this.#context.journal;
    return (
      entries.length -
      1 -
      entries.findLastIndex((entry) => entry.type !== 'end' || entry.outcome.kind !== 'deferred')
    );
  }

  /** The value must survive JSON. If `produce` throws, nothing is recorded. */
  async step<Value>(name: StepName, produce: () => Promise<Value>): Promise<Value> {
    const recorded = this.replay('step');
    if (recorded) {
      if (recorded.name !== name) throw divergence();
      return recorded.value as Value;
    }
    this.signal.throwIfAborted();
    const { clock } = this.#context;
    const startedMs = clock.now();
    const value = await produce();
    const sandbox = this.#sandbox;
    this.#sandbox = undefined;
    await this.record({
      type: 'step',
      name,
      duration_ms: clock.now() - startedMs,
      ...(sandbox && { sandbox }),
      value,
    });
    return value;
  }

  /** Inside a step: counts a run of the sandbox, which is journaled with the step. */
  async usingSandbox<Result>(run: () => Promise<Result>): Promise<Result> {
    const { clock } = this.#context;
    const startedMs = clock.now();
    const result = await run();
    this.#sandbox = addSandboxUse(this.#sandbox, { runs: 1, ms: clock.now() - startedMs });
    return result;
  }

  /** Inside a step: gives the answer to this question, or null if none will come. Until then it halts. */
  answerTo(asked: Asked): string | null {
    const { answer } = this.dispatch;
    return answer?.request_id === this.#position ? answer.text : this.haltToAsk(asked);
  }

  /** `answerTo` as a step of its own, so not from inside one. The answer is empty if none will come. */
  askPerson(asked: Asked): Promise<string> {
    return this.step('answer', () => Promise.resolve(this.answerTo(asked) ?? ''));
  }

  /** Asks whatever was answered before, for a caller that looks at the world again rather than at the answer. */
  haltToAsk(asked: Asked): never {
    throw new Halt({
      kind: 'escalated',
      ...asked,
      request_id: this.#position,
      question: excerpt(asked.question, MAX_QUESTION_CHARACTERS),
    });
  }

  /** A step that is recorded only if it finds something, since it is tried at every turn and seldom does. */
  async stepIfAny<Item>(name: StepName, produce: () => Promise<Item[]>): Promise<Item[]> {
    const next = this.#recorded[this.#position];
    const items = next ? [] : await produce();
    const isRecorded = next?.type === 'step' && next.name === name;
    return isRecorded || items.length > 0 ? this.step(name, () => Promise.resolve(items)) : [];
  }

  /** Inside a step: gives the orchestrator's responses, in the order of the requests. Until all have come it halts. */
  responsesTo(requests: AgentRequest[]): AgentResponse[] {
    const { responses } = this.dispatch.team;
    if (responses?.request_id === this.#position) return responses.items;
    throw new Halt({ kind: 'waiting', request_id: this.#position, requests });
  }

  /** Ends the dispatch until a `wake` command or that time. The caller then looks again at what it waits for. */
  waitForOutside(wait: { reason: string; until_ms: number; holds_budget: boolean }): never {
    throw new Halt({ kind: 'waiting', request_id: this.#position, requests: [{ type: 'outside', ...wait }] });
  }

  async waitUntil(untilMs: number, reason: string): Promise<void> {
    const { clock } = this.#context;
    const waitMs = untilMs - clock.now();
    if (this.isReplaying || waitMs <= 0) return;
    if (waitMs > MAX_SLEEP_MS) throw new Halt({ kind: 'deferred', reason, until_ms: untilMs });
    await clock.sleep(waitMs, this.signal);
  }

  isClosing(): boolean {
    return this.#context.isClosing();
  }

  /** Called before anything long, so that it begins in a worker that has the time to finish it. */
  yieldIfClosing(): void {
    this.signal.throwIfAborted();
    if (this.#context.isClosing()) throw new Halt(HANDOVER);
  }

  /** Awaited before an outside effect, so that no power cut can undo the steps that led to it. */
  flush(): Promise<void> {
    return this.#context.flush();
  }

  report(report: Report): Promise<void> {
    return this.#context.report(report);
  }

  async reportProgress(activity: string): Promise<void> {
    if (!this.isReplaying)
      await this.report({
        type: 'progressed',
        ...addressOf(this.dispatch),
        ...this.#context.journal.bill,
        activity,
      });
  }

  /** The next recorded entry, or undefined once the execution is live. */
  replay<Type extends JournalEntry['type']>(type: Type): Extract<JournalEntry, { type: Type }> | undefined {
    const entry = this.#recorded[this.#position];
    if (!entry) return undefined;
    if (entry.type !== type) throw divergence();
    this.#position += 1;
    return entry as Extract<JournalEntry, { type: Type }>;
  }

  async record(entry: JournalEntry): Promise<void> {
    await this.#context.journal.append(entry);
    this.#position += 1;
  }
}

export const HANDOVER: Outcome = { kind: 'deferred', reason: 'Continuing in another worker.', until_ms: 0 };

function divergence(): MusterError {
  return new MusterError('agent_failed', 'The agent changed while this execution was under way.', {
    retryable: true,
  });
}
