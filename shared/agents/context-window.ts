import { OPENING_MESSAGES } from '../execution/turn.js';
import type { Message } from '../ports/models.js';
import { digestOf, readCompaction, startOfNewest, type Compaction, type Digest } from './compaction.js';
import type { AgentContext } from './context.js';
import { cutMiddle, sizeOf } from './shrink.js';

/** A rough figure serves, since it only says when to compact. Budgets never rest on it. */
const BYTES_PER_TOKEN = 4;
/** Of the room that turns have: what the newest keep, what the log of the others takes, and the least worth freeing. */
const SHARE = { newest: 1 / 4, log: 1 / 10, freed: 1 / 4 } as const;
/** Other agents' replies may take all of the agent's allowance, but only this much of what its model was seen to take. */
const REPLIES_OF_FITTING = 1 / 3;
/** A prompt that a model refused shows that it takes less. This much of it is assumed to fit. */
const FITS_OF_REFUSED = 0.8;
/** Making room goes down to this much of what fits, so that the next turns can simply be appended. */
const FILL = 0.75;
const MIN_KEPT_CHARACTERS = 400;

/** The texts of the messages before `until` are cut to `characters` each. */
interface Cut {
  readonly until: number;
  readonly characters: number;
}

const NO_CUT: Cut = { until: 0, characters: Infinity };

/**
 * What a model is sent of a conversation. Each prompt extends the one before, so that a provider's cache holds it,
 * except when room is made. That happens seldom and frees much: older turns become a digest, and if the model has
 * refused a prompt as too long and that is not enough, long texts are cut.
 */
export class ContextWindow {
  #digest: Digest | undefined;
  #cut = NO_CUT;
  /** Known only once the model has refused a prompt. */
  #maxBytes = Infinity;

  /** With `keepBrief`, the opening prompt is never cut. */
  constructor(
    private readonly context: AgentContext,
    private readonly keepBrief: boolean,
  ) {}

  noteOverflow(sent: readonly Message[]): void {
    this.#maxBytes = sizeOf(sent) * FITS_OF_REFUSED;
  }

  /** Gives the messages to send, which are `messages` itself until something has been left out. */
  async fit(messages: readonly Message[]): Promise<readonly Message[]> {
    const view = this.#view(messages);
    const isOver = Number.isFinite(this.#maxBytes) && sizeOf(view) > this.#maxBytes;
    const isLong = sizeOf(view.slice(OPENING_MESSAGES)) > this.#allowance;
    const wasCompacted = await this.#compact(messages, isOver || isLong);
    if (isOver) this.#cutToFit(messages);
    return isOver || wasCompacted ? this.#view(messages) : view;
  }

  get #allowance(): number {
    return this.context.agent.compact_at_tokens * BYTES_PER_TOKEN;
  }

  /** The digest is journaled, so a replay compacts at the same turn and in the same words. */
  async #compact(messages: readonly Message[], isDue: boolean): Promise<boolean> {
    const { execution } = this.context;
    const { contents } = execution;
    const [compaction] = await execution.stepIfAny<Compaction>('compaction', async () => {
      const digest = isDue && this.#nextDigest(messages);
      if (!digest) return [];
      return [
        { ...digest, told: await contents.putText(digest.told), log: await contents.putText(digest.log) },
      ];
    });
    if (compaction) this.#digest = await readCompaction(compaction, contents);
    return compaction !== undefined;
  }

  /** Undefined if it would free too little to be worth the provider's cache. */
  #nextDigest(messages: readonly Message[]): Digest | undefined {
    const { phrase, copy } = this.context;
    const left = this.#maxBytes - sizeOf(messages.slice(0, OPENING_MESSAGES));
    // A brief that leaves the turns too little is cut afterwards.
    const fitting = Math.max(left, this.#maxBytes / 2);
    const room = Math.min(this.#allowance, fitting);
    const older = messages.slice(OPENING_MESSAGES, startOfNewest(messages, room * SHARE.newest));
    if (older.length <= (this.#digest?.messages ?? 0)) return undefined;
    const changed = [...new Set(copy.changes.map(({ path }) => path))];
    const maxReplyBytes = Math.min(this.#allowance, fitting * REPLIES_OF_FITTING);
    const digest = digestOf(older, { phrase, changed, maxLogBytes: room * SHARE.log, maxReplyBytes });
    const freed = sizeOf(this.#view(messages)) - sizeOf(this.#view(messages, digest));
    return freed >= room * SHARE.freed ? digest : undefined;
  }

  #cutToFit(messages: readonly Message[]): void {
    this.#cut = NO_CUT;
    let view = this.#view(messages);
    let characters = view.reduce((longest, { content }) => Math.max(longest, content.length), 0);
    while (sizeOf(view) > this.#maxBytes * FILL && characters > MIN_KEPT_CHARACTERS) {
      characters = Math.max(MIN_KEPT_CHARACTERS, Math.floor(characters * 0.75));
      this.#cut = { until: messages.length, characters };
      view = this.#view(messages);
    }
    // Where no more can go, only the model can say that it is too much.
    this.#maxBytes = Math.max(this.#maxBytes, sizeOf(view) / FILL);
  }

  #view(messages: readonly Message[], digest = this.#digest): readonly Message[] {
    if (!digest && this.#cut === NO_CUT) return messages;
    const { until, characters } = this.#cut;
    const start = OPENING_MESSAGES + (digest?.messages ?? 0);
    return messages.flatMap((message, index): Message[] => {
      // The model's own messages must go back untouched.
      if (message.role === 'system' || (index >= start && message.role === 'assistant')) return [message];
      if (index < OPENING_MESSAGES)
        return [{ role: 'user', content: this.#opening(message.content, digest) }];
      if (index < start) return [];
      return [index < until ? { ...message, content: cutMiddle(message.content, characters) } : message];
    });
  }

  /** The digest joins the brief, since some models take no two messages of the user's in a row. */
  #opening(brief: string, digest: Digest | undefined): string {
    const cut = (text: string): string => cutMiddle(text, this.#cut.characters);
    // A cut keeps both ends of a text. So the goal is made the start of one, whose end is the instructions.
    const goalAt = Math.max(0, brief.indexOf(`\n\n# ${this.context.phrase('title_goal')}\n`));
    const shown = this.keepBrief ? brief : cut(brief.slice(0, goalAt)) + cut(brief.slice(goalAt));
    return [shown, ...(digest ? [cut(digest.told), cut(digest.log)] : [])].join('\n\n');
  }
}
