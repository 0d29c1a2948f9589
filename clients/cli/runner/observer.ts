/** Makes sense of what a program prints, and says when it must be stopped. */
import { z } from 'zod';
import { excerpt } from '../../../shared/domain/stored-text.js';
import { describeProblems, problemsOf } from '../../../shared/errors.js';
import { parseJson } from '../../../shared/json.js';
import {
  RUNNER_LIMITS,
  type ProgramOrder,
  type RunError,
  type Spent,
  type ToolEvent,
} from '../../../shared/runners/protocol.js';
import type { Adapter, News } from './adapters/adapter.js';

const MAX_LINE_CHARACTERS = 16 * 2 ** 20;
/** A few lines that are no events, such as a notice of an update, do no harm. */
const MAX_STRAY_LINES = 100;

const eventSchema = z.looseObject({ type: z.string() });

export const NOTHING_SPENT: Spent = {
  input_tokens: 0,
  output_tokens: 0,
  cost_usd: null,
  model: null,
  complete: true,
};

export const shortLine = (text: string): string => excerpt(text, RUNNER_LIMITS.lineCharacters);

export class Observer {
  readonly tools: ToolEvent[] = [];
  readonly strays: string[] = [];
  spent: Spent;
  ending: News['ending'];
  events = 0;
  /** Why the program must be stopped, once there is a reason. */
  fault: RunError | undefined;
  readonly #read: ReturnType<Adapter['reader']>;
  #unfinished = '';

  constructor(
    adapter: Adapter,
    private readonly order: Pick<ProgramOrder, 'model' | 'max_tokens' | 'max_usd'>,
    private readonly onTool: (event: ToolEvent) => void,
  ) {
    this.#read = adapter.reader();
    this.spent = { ...NOTHING_SPENT, model: order.model, complete: false };
  }

  take(output: string): void {
    const [first = '', ...others] = output.split('\n');
    const lines = [this.#unfinished + first, ...others];
    this.#unfinished = lines.pop() ?? '';
    for (const line of lines) if (line.trim() !== '') this.#takeLine(line);
    if (this.#unfinished.length <= MAX_LINE_CHARACTERS) return;
    this.#unfinished = '';
    this.fault ??= {
      code: 'bad_output',
      message: `It printed a line of over ${MAX_LINE_CHARACTERS} characters.`,
    };
  }

  #takeLine(line: string): void {
    const event = eventSchema.safeParse(parseJson(line)).data;
    if (!event) return this.#takeStray(line);
    this.events += 1;
    try {
      this.#note(this.#read(event));
    } catch (error) {
      if (!(error instanceof z.ZodError)) throw error;
      const message = `Its "${event.type}" event has an unknown shape: ${describeProblems(problemsOf(error))}`;
      this.fault ??= { code: 'bad_output', message };
    }
  }

  #takeStray(line: string): void {
    if (this.strays.length < MAX_STRAY_LINES) this.strays.push(shortLine(line));
    else this.fault ??= { code: 'bad_output', message: `It printed no events, but: ${this.strays[0] ?? ''}` };
  }

  #note({ tools = [], spent, ending }: News): void {
    for (const { name, detail } of tools) {
      const event = { name: shortLine(name), detail: shortLine(detail) };
      if (this.tools.length < RUNNER_LIMITS.toolEvents) this.tools.push(event);
      this.onTool(event);
    }
    this.spent = { ...this.spent, ...spent };
    // An ending stands only while the program does no more.
    if (ending ?? spent?.complete === false) this.ending = ending;

    const { max_tokens, max_usd } = this.order;
    const { input_tokens, output_tokens, cost_usd } = this.spent;
    const exceededLimit =
      (input_tokens + output_tokens > max_tokens && `${max_tokens} tokens`) ||
      ((cost_usd ?? 0) > max_usd && `$${max_usd}`);
    // What is finished is paid for, and worth keeping.
    if (exceededLimit && !this.ending)
      this.fault ??= { code: 'over_budget', message: `It passed its limit of ${exceededLimit}.` };
  }
}
