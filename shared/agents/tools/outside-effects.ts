/** A call that changes something outside Muster is sent at most once, unless a person says otherwise. */
import { Halt } from '../../execution/execution.js';
import type { ToolCall } from '../../ports/models.js';
import type { AgentContext } from '../context.js';
import { describeCall } from './authorize.js';
import { recordResult } from './record.js';
import { ToolError, UnknownOutcome, type Tool, type ToolRecord, type ToolResult } from './tool.js';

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

async function send(context: AgentContext, tool: Tool, call: ToolCall): Promise<ToolResult> {
  await context.execution.flush();
  try {
    return await tool.run(call.arguments, context);
  } catch (error) {
    // The subtask's time ran out. Another attempt would have a new journal, which knows nothing of this call.
    const reason: unknown = context.execution.signal.reason;
    if (!(reason instanceof Halt) || reason.outcome.kind !== 'failed') throw error;
    const message = `${reason.outcome.error} ${call.name} was under way, and may have taken effect. Find out before you retry.`;
    throw new Halt({ kind: 'failed', error: message, retryable: false });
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
  return recordResult(context, call.name, () => {
    if (obstacle !== null) throw new ToolError(obstacle);
    if (!isOwnIntent) throw new UnknownOutcome('Its worker ended before the result was stored.');
    return send(context, tool, call);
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

    const answer = await execution.step('answer', () => {
      const question =
        'This call may or may not have taken effect, and has not been sent again. Find out, then answer ' +
        `"retry" to send it again, or else say what happened.\n${describeCall(call)}`;
      const options = ['retry', 'It took effect.', 'It had no effect. Go on without it.'];
      return Promise.resolve(execution.answerTo({ reason: 'unknown_outcome', question, options }) ?? '');
    });
    if (!/^\s*retry[.!]?\s*$/i.test(answer))
      return { record, notice: phrase('outcome_explained', { tool: call.name, answer }) };
  }
}
