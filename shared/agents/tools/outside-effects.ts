/** A call that changes something outside Muster is sent at most once, unless a person says otherwise. */
import type { JournalEntry } from '../../core/journal.js';
import type { Outcome } from '../../domain/report.js';
import { excerpt } from '../../domain/stored-text.js';
import type { ToolCall } from '../../ports/models.js';
import type { AgentContext } from '../context.js';
import { describeCall } from './authorize.js';
import { recordResult } from './record.js';
import { ToolError, UnknownOutcome, type Tool, type ToolRecord } from './tool.js';

const MAX_CAUSE_CHARACTERS = 500;

export interface Intent {
  readonly tool: string;
  /** Why the call was not sent after all. */
  readonly obstacle: string | null;
}

async function obstacleTo(context: AgentContext, tool: Tool): Promise<string | null> {
  context.execution.yieldIfClosing();
  try {
    await tool.prepare?.(context);
    return null;
  } catch (error) {
    if (error instanceof ToolError) return error.message;
    throw error;
  }
}

/** Only the worker that journals an intent sends its call. One that finds the intent with no result cannot know. */
async function sendOnce(context: AgentContext, tool: Tool, call: ToolCall): Promise<ToolRecord> {
  const { execution } = context;
  const isOwnIntent = !execution.isReplaying;
  const { obstacle } = await execution.step<Intent>('intent', async () => ({
    tool: call.name,
    obstacle: await obstacleTo(context, tool),
  }));
  return recordResult(context, call.name, async () => {
    if (obstacle !== null) throw new ToolError(obstacle);
    if (!isOwnIntent) throw new UnknownOutcome('Its worker ended before the result was stored.');
    await execution.flush();
    return tool.run(call.arguments, context);
  });
}

/** Resolves to the last record, and to what a person said if its outcome stays unknown. */
export async function callWithOutsideEffects(
  context: AgentContext,
  tool: Tool,
  call: ToolCall,
): Promise<{ record: ToolRecord; notice?: string }> {
  const { execution, phrase } = context;
  for (;;) {
    const record = await sendOnce(context, tool, call);
    if (!record.is_unknown) return { record };

    const answer = await execution.step('answer', async () => {
      const cause = excerpt(await execution.contents.getText(record.text), MAX_CAUSE_CHARACTERS);
      const question = [
        'A call may or may not have taken effect. Find out, and answer "retry" to send it again, or else say what happened.',
        describeCall(call),
        cause,
      ].join('\n');
      const options = ['retry', 'It took effect.', 'It had no effect. Go on without it.'];
      return execution.answerTo({ reason: 'unknown_outcome', question, options }) ?? '';
    });
    if (!/^\s*retry[.!]?\s*$/i.test(answer))
      return { record, notice: phrase('outcome_explained', { tool: call.name, answer }) };
  }
}

/**
 * Another attempt has a new journal, and learns of this one only from its error. So the error names the calls that were
 * sent, and if one of them has no result, there is no other attempt until a person asks for it.
 */
export function mindingEffects(outcome: Outcome, entries: readonly JournalEntry[]): Outcome {
  if (outcome.kind !== 'failed') return outcome;
  const steps = entries.filter((entry) => entry.type === 'step');
  const sentIn = (step: (typeof steps)[number] | undefined): string[] => {
    const intent = step?.name === 'intent' && (step.value as Intent);
    return intent && intent.obstacle === null ? [intent.tool] : [];
  };
  const sent = [...new Set(steps.flatMap(sentIn))];
  if (sent.length === 0) return outcome;

  const last = steps.at(-1);
  const isUnsettled =
    sentIn(last).length > 0 || (last?.name === 'tool' && (last.value as ToolRecord).is_unknown);
  const note = `It had called ${excerpt(sent.join(', '), MAX_CAUSE_CHARACTERS)}, and what that did is not undone.`;
  return isUnsettled
    ? {
        kind: 'failed',
        error: `${note} Its last call may have taken effect: find out before you retry. ${outcome.error}`,
        retryable: false,
      }
    : { ...outcome, error: `${note} ${outcome.error}` };
}
