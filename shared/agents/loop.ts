import { MusterError } from '../errors.js';
import { sha256 } from '../hash.js';
import type { Parsed } from '../models/structured.js';
import type { Message, ModelRequest, ToolCall } from '../ports/models.js';
import { runOutside } from '../runners/agent.js';
import { choiceFor } from '../runners/choice.js';
import { Asker } from './asker.js';
import { openingMessages, type Section } from './brief.js';
import type { AgentContext } from './context.js';
import { describeMail } from './team/briefing.js';
import { Toolbox } from './tools/index.js';

export interface Assignment<Answer> {
  readonly brief: () => Promise<readonly Section[]> | readonly Section[];
  /** Fail rather than cut the brief, if it overflows the model's context. */
  readonly keepBrief?: boolean;
  /** The names of the tools that it may use. */
  readonly tools: readonly string[];
  /** Those of them that would work, but are not worth describing to the model. */
  readonly unlisted?: readonly string[];
  /** The shape of the answer, for providers that can enforce one. */
  readonly format?: ModelRequest['format'];
  /** Reads the final text, or says what the model must mend in it. */
  readonly read: (text: string) => Promise<Parsed<Answer>> | Parsed<Answer>;
}

const MAX_CORRECTIONS = 2;
/** The same calls on the same files and mail, this many times: the model is told; then a person is; then it is over. */
const REPEATS = { warn: 3, escalate: 5, fail: 8 } as const;

/** The loop behind every agent: ask the model, run the tools that it calls, and go on until it answers. */
export async function runAgent<Answer>(
  context: AgentContext,
  assignment: Assignment<Answer>,
): Promise<Answer> {
  const { execution, agent, phrase } = context;
  const outside = choiceFor(agent, execution.dispatch.kind);
  if (outside) return runOutside(context, outside, assignment);
  const messages: Message[] = await openingMessages(context, assignment.brief);
  const asker = new Asker(context, assignment.keepBrief ?? false);
  const toolbox = await Toolbox.open(context, assignment.tools);
  const offered = toolbox.specs(assignment.unlisted);
  const repeats = new Map<string, number>();
  let corrections = 0;

  const tell = (content: string): void => void messages.push({ role: 'user', content });
  const askPerson = async (reason: 'refusal' | 'stalled', question: string): Promise<void> => {
    const answer = await execution.askPerson({ reason, question });
    tell(phrase('person_answered', { answer }));
  };

  for (let turn = 0; turn < 2 * agent.max_turns; turn++) {
    if (turn === agent.max_turns)
      await askPerson(
        'stalled',
        `The agent has not finished in ${turn} turns. Answer to give it as many again.`,
      );
    await readMail(context, messages, turn === 0);
    // Some providers never call a tool while a format is set, so a turn has one or the other.
    const tools = assignment.format && corrections > 0 ? [] : offered;
    const format = tools.length === 0 ? assignment.format : undefined;
    const { message, finish } = await asker.ask({ messages, tools, format });

    if (finish === 'refusal') {
      await askPerson(
        'refusal',
        `The model refused: ${message.content || 'it gave no reason.'} Say how it should go on.`,
      );
      continue;
    }
    if (message.content !== '' || message.tool_calls.length > 0) messages.push(message);

    if (message.tool_calls.length === 0) {
      const reading = await assignment.read(message.content);
      if (reading.ok) return reading.value;
      if (corrections++ >= MAX_CORRECTIONS)
        throw failed(`The answer could not be used: ${reading.problem}`, true);
      tell(phrase('correct_answer', { problem: reading.problem }));
      continue;
    }

    messages.push(...(await toolbox.answer(message.tool_calls)));
    const activity = describeCalls(message.tool_calls);
    await execution.reportProgress(activity);

    const move = hashOfMove(context, message.tool_calls);
    const count = (repeats.get(move) ?? 0) + 1;
    repeats.set(move, count);
    if (count === REPEATS.warn) tell(phrase('repeating'));
    if (count === REPEATS.escalate)
      await askPerson(
        'stalled',
        `The agent makes no progress: it keeps repeating ${activity}. Say what it should do.`,
      );
    if (count === REPEATS.fail)
      throw failed(`The agent makes no progress: it kept repeating ${activity}.`, false);
  }
  throw failed(`The agent did not finish within ${2 * agent.max_turns} turns.`, false);
}

/** It joins a message of the user's if that is the last, since some models take no two in a row. */
async function readMail(context: AgentContext, messages: Message[], isStart: boolean): Promise<void> {
  const mail = await context.inbox.collect(isStart);
  if (mail.length === 0) return;
  const earlier = messages.at(-1)?.role === 'user' ? messages.splice(-1) : [];
  const content = [...earlier.map((message) => message.content), describeMail(context, mail)].join('\n\n');
  messages.push({ role: 'user', content });
}

/** The same for the same calls, if no file has changed and no mail has been read between them. */
function hashOfMove({ copy, inbox }: AgentContext, calls: readonly ToolCall[]): string {
  return sha256(
    JSON.stringify([calls.map((call) => [call.name, call.arguments]), copy.changes, inbox.readCount]),
  );
}

function describeCalls(calls: readonly ToolCall[]): string {
  return [...new Set(calls.map(({ name }) => name))].join(', ').slice(0, 200);
}

function failed(message: string, retryable: boolean): MusterError {
  return new MusterError('agent_failed', message, { retryable });
}
