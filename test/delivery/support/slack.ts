/** Slack's incoming webhooks, with their documented errors, their rate and the limits of a message's blocks. */
import type { Reply } from './receiver.js';

export const SLACK_PATH = '/services/T0001/B0001/the-token-of-the-webhook';
const STATUSES = {
  action_prohibited: 403,
  channel_not_found: 404,
  channel_is_archived: 410,
  rollup_error: 500,
};
const LIMITS = { blocks: 50, sectionCharacters: 3_000, gapMs: 1_000 };

export class Slack {
  readonly messages: any[] = [];
  readonly refusals: string[] = [];
  /** What it answers to a good message. */
  trouble: keyof typeof STATUSES | 'rate_limited' | undefined;
  #lastMs = -Infinity;

  constructor(private readonly now: () => number = Date.now) {}

  answer({ path, body }: { path: string; body: any }): Reply {
    const reply = this.#objection(path, body);
    if (reply) this.refusals.push(reply.text!);
    else [this.#lastMs] = [this.now(), this.messages.push(body)];
    return reply ?? { status: 200, text: 'ok' };
  }

  #objection(path: string, { text, blocks = [] }: any): Reply | undefined {
    const fits = ({ type, text }: any) =>
      type === 'section' && text.text.length > 0 && text.text.length <= LIMITS.sectionCharacters;
    if (path !== SLACK_PATH) return { status: 404, text: 'no_service' };
    if (!text && blocks.length === 0) return { status: 400, text: 'no_text' };
    if (blocks.length > LIMITS.blocks || !blocks.every(fits)) return { status: 400, text: 'invalid_blocks' };
    if (this.trouble === 'rate_limited' || this.now() - this.#lastMs < LIMITS.gapMs)
      return { status: 429, headers: { 'retry-after': '30' }, text: 'rate_limited' };
    return this.trouble && { status: STATUSES[this.trouble], text: this.trouble };
  }
}

export const textsOf = (message: any): string[] => message.blocks.map(({ text }: any) => text.text);
