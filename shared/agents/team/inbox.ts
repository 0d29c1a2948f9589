import { isOfInterest, reaches, type Interest, type Mail } from '../../domain/mail.js';
import type { CarriedMail } from '../../domain/team.js';
import { MusterError } from '../../errors.js';
import type { Execution } from '../../execution/execution.js';
import type { Agent } from '../catalog.js';

const URGENCY = { high: 0, normal: 1, low: 2 } as const;
/** The rest waits for the next turn, so that mail cannot crowd out the work. */
const MAX_CHARACTERS_A_TURN = 24_000;

/** One execution's view of its mail. What it reads is journaled, so a replay reads the same at the same turn. */
export class Inbox {
  readonly #arrived: CarriedMail[];
  readonly #read = new Map<number, Mail | undefined>();
  readonly #topics: Set<string>;
  readonly #replied = new Set<number>();
  #known: number;

  constructor(
    private readonly execution: Execution,
    private readonly agent: Pick<Agent, 'topics' | 'blind'>,
    /** Gives the task's messages that follow the one with that number: all, or the first `limit`. */
    private readonly fetch: (after: number, limit?: number) => Promise<Mail[]>,
  ) {
    const { count, messages } = execution.dispatch.team.mail;
    this.#arrived = [...messages];
    this.#known = count;
    this.#topics = new Set(agent.topics);
  }

  get readCount(): number {
    return this.#read.size;
  }

  /** What to wait for, if it follows these topics too. Mail that is here and unread ends the wait at once. */
  awaiting(topics: readonly string[]): { after: number; interest: Interest } {
    const interest = { topics: [...new Set([...this.#topics, ...topics])], people_only: this.agent.blind };
    return { after: this.#unread(interest).length > 0 ? 0 : this.#known, interest };
  }

  follow(topics: readonly string[]): void {
    for (const topic of topics) this.#topics.add(topic);
  }

  /** For a message that the agent has seen in another way. */
  markRead(number: number): void {
    if (!this.#read.has(number)) this.#read.set(number, undefined);
  }

  markReplied(number: number): void {
    this.#replied.add(number);
  }

  /** The questions that it has read and has yet to answer, oldest first. */
  get questions(): Mail[] {
    return [...this.#read.values()].flatMap((mail) =>
      mail?.asks && !this.#replied.has(mail.number) ? [mail] : [],
    );
  }

  /** A question to it that it has not read, though it may reply to it by its number. */
  async unreadQuestion(number: number): Promise<Mail | undefined> {
    if (this.#read.has(number)) return undefined;
    const mail = number > this.#known ? await this.fetch(number - 1) : this.#arrived;
    const { subtask_id } = this.execution.dispatch;
    const question = mail.find((one) => one.number === number && one.asks && one.to === subtask_id);
    return question && this.#inFull(question);
  }

  /** New mail, the most urgent first. At the start, the dispatch has brought all that there is. */
  async collect(isStart: boolean): Promise<Mail[]> {
    const { dispatch } = this.execution;
    const mail = await this.execution.stepIfAny('mail', async () => {
      for (const next of isStart ? [] : await this.fetch(this.#known)) {
        this.#known = next.number;
        if (reaches(next, { id: dispatch.subtask_id, kind: dispatch.kind })) this.#arrived.push(next);
      }
      let room = MAX_CHARACTERS_A_TURN;
      const chosen = this.#unread(this.awaiting([]).interest)
        .sort((a, b) => URGENCY[a.priority] - URGENCY[b.priority] || a.number - b.number)
        .filter(({ body, characters = body.length }) => (room -= characters) >= 0);
      return Promise.all(chosen.map((one) => this.#inFull(one)));
    });
    for (const one of mail) this.#read.set(one.number, one);
    return mail;
  }

  async #inFull({ characters, ...mail }: CarriedMail): Promise<Mail> {
    if (characters === undefined) return mail;
    const [stored] = await this.fetch(mail.number - 1, 1);
    if (stored) return stored;
    // Its writer died first. The relay writes it, and this dispatch is delivered again.
    throw new MusterError('unavailable', `Message ${mail.number} has yet to be stored.`, { retryable: true });
  }

  #unread(interest: Interest): CarriedMail[] {
    return this.#arrived.filter((mail) => !this.#read.has(mail.number) && isOfInterest(mail, interest));
  }
}
