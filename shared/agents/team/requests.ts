/** Puts one turn's requests to the orchestrator together, so that its delegations run at once. */
import type { AgentRequest, AgentResponse } from '../../domain/requests.js';
import type { AgentContext } from '../context.js';
import { cutMiddle } from '../shrink.js';
import { MAX_RESULT_CHARACTERS } from '../tools/record.js';
import { describeHandoff } from './handoff.js';

/** Acts on a response, on every replay, and resolves to what the model is told. */
async function takeResponse(
  context: AgentContext,
  request: AgentRequest,
  response: AgentResponse,
): Promise<string> {
  const { copy, inbox, phrase, execution } = context;
  const text = cutMiddle(await execution.contents.getText(response.text), MAX_RESULT_CHARACTERS);
  if (request.type === 'await_mail') inbox.follow(request.interest.topics);
  if (response.status === 'refused') return `Error: ${text}`;
  if (response.status === 'timed_out')
    return phrase(request.type === 'ask' ? 'ask_timed_out' : 'mail_timed_out');

  const withConflicts = (result: string, paths: readonly string[]): string =>
    paths.length > 0 ? `${result}\n\n${phrase('conflicts_to_settle', { paths: paths.join(', ') })}` : result;

  switch (request.type) {
    case 'delegate': {
      const conflicts = await copy.merge(response.workspace ? [response.workspace] : [], { asOwn: true });
      const result = phrase('delegate_result', { from: response.from ?? '', text });
      return withConflicts(
        [result, describeHandoff(context, response.handoff)].filter(Boolean).join('\n\n'),
        conflicts,
      );
    }
    case 'ask':
      if (response.message !== undefined) inbox.markRead(response.message);
      return phrase('ask_result', { from: response.from ?? '', text });
    case 'send':
      if (request.message.reply_to !== null) inbox.markReplied(request.message.reply_to);
      return phrase('mail_sent', { number: response.message ?? '' });
    case 'claim':
      return withConflicts(
        phrase('claim_held'),
        await copy.merge(context.agent.blind ? [] : execution.dispatch.team.legacy, { asOwn: false }),
      );
    case 'await_mail':
    case 'outside':
      return phrase('mail_waiting');
  }
}

/** Resolves to what the model is told of each. Until all are answered it halts, and holds no slot. */
export async function settleRequests<Key>(
  context: AgentContext,
  asked: ReadonlyMap<Key, AgentRequest>,
): Promise<Map<Key, string>> {
  const { execution, copy } = context;
  const results = new Map<Key, string>();
  if (asked.size === 0) return results;

  const drafts = [...asked.values()];
  const responses = await execution.step('wait', async () => {
    // Children start from the files as the whole turn left them, which is also what their work is merged with.
    const workspace = drafts.some((draft) => 'workspace' in draft) ? (await copy.save()).workspace : null;
    const requests = drafts.map((draft) => ('workspace' in draft ? { ...draft, workspace } : draft));
    return execution.responsesTo(requests);
  });

  for (const [index, [key, request]] of [...asked].entries()) {
    const response = responses[index] ?? { status: 'timed_out', text: '' };
    results.set(key, await takeResponse(context, request, response));
  }
  return results;
}
