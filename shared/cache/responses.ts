import type { JournalEntry } from '../core/journal.js';
import type { CacheRef, Saving } from '../domain/cache-use.js';
import { spendOf } from '../domain/usage.js';
import type { Prompt } from '../execution/budget/funding.js';
import type { Execution } from '../execution/execution.js';
import type { CallResult, Reply } from '../execution/stored-reply.js';
import type { AssistantMessage } from '../ports/models.js';
import { cacheKeyOf, type Costed, type Hit, type ProjectCache } from './store.js';
import { addTally, NO_TALLY, tallyOf, type Tally } from './tally.js';

/** The ledger names each entry that an execution touched, so that a rejection can remove it. */
const MAX_RESPONSES = 50;

interface CachedResponse extends Costed {
  readonly reply: Reply;
}

/** What the journal says of a reply that came from the cache. */
export interface Reuse {
  readonly ref: CacheRef;
  readonly saving: Saving;
}

/**
 * One execution's use of the response cache. What it is told is stored only once it has completed, so the replies
 * that led to a failure never are. A resumed execution builds the same state again as it replays.
 */
export class ResponseCache {
  readonly #made = new Map<string, CachedResponse>();
  readonly #used: CacheRef[] = [];
  readonly #timesAsked = new Map<string, number>();
  #tally = NO_TALLY;
  #wasRefused = false;

  constructor(
    private readonly cache: ProjectCache,
    private readonly execution: Pick<Execution, 'task' | 'dispatch'>,
  ) {}

  get tally(): Tally {
    return this.#tally;
  }

  async find(model: string, prompt: Prompt): Promise<Hit<CachedResponse> | undefined> {
    const { task, dispatch } = this.execution;
    if (dispatch.caching?.fresh || this.#isFull) return undefined;
    return this.cache.find('responses', this.#keyOf(this.#digestOf(model, prompt)), task.task_id);
  }

  /** Takes note of a call's result, and of its entry in the journal. */
  note(prompt: Prompt, model: string, result: CallResult, entry: JournalEntry | undefined): void {
    if ('fault' in result || entry?.type !== 'result') return;
    this.#wasRefused ||= result.finish === 'refusal';
    if (result.finish !== 'complete' || this.#isFull) return;
    const digest = this.#digestOf(model, prompt);
    const { reused, usage, duration_ms } = entry;
    if (reused) this.#used.push(reused.ref);
    else {
      const saving = { hits: 1, ...spendOf(usage), ms: Math.round(duration_ms) };
      this.#made.set(this.#keyOf(digest), { reply: { finish: 'complete', message: result.message }, saving });
    }
    this.#timesAsked.set(digest, (this.#timesAsked.get(digest) ?? 0) + 1);
    if (!this.execution.dispatch.caching?.fresh) this.#tally = addTally(this.#tally, tallyOf(reused?.saving));
  }

  /** Resolves to the entries that it used or has now stored. */
  async store(awaits_gate: boolean): Promise<CacheRef[]> {
    const { task, dispatch } = this.execution;
    const maker = dispatch.execution_id;
    const refs = [...this.#used];
    for (const [key, value] of this.#wasRefused ? [] : this.#made) {
      const obstacle = await this.cache.store('responses', key, value, {
        maker,
        task_id: task.task_id,
        awaits_gate,
      });
      if (!obstacle) refs.push({ kind: 'responses', key, maker });
    }
    return refs;
  }

  get #isFull(): boolean {
    return this.#made.size + this.#used.length >= MAX_RESPONSES;
  }

  /** Asking the same again, as drafts do, is asking for another answer. */
  #keyOf(digest: string): string {
    return cacheKeyOf([digest, this.#timesAsked.get(digest) ?? 0]);
  }

  #digestOf(model: string, { messages, tools, format, stop, maxOutputTokens }: Prompt): string {
    const said = messages.map((message) => {
      const { tool_calls = [] } = message as Partial<AssistantMessage>;
      return [message.role, message.content, tool_calls.map((call) => [call.name, call.arguments])];
    });
    return cacheKeyOf([model, said, tools, format, stop, maxOutputTokens]);
  }
}
