import type { ScriptedReply } from '../support/model-server.js';
import { APPROVE, lastMessage, planned, startMuster, step, turnOf } from '../support/muster.js';

/** A task whose one subtask, `a`, goes to the agent `custom`. */
export const customTask = (request: object = {}, more: object = {}) =>
  planned([step('a', [], { agent: 'custom', max_attempts: 1, ...more })], request);

/** A server with an agent `custom` of this definition, which gives these replies in turn and then says "Done.". */
export async function withAgent(definition: object, replies: ScriptedReply[], environment = {}) {
  const muster = await startMuster((asked) => {
    if (asked.agent === 'reviewer') return APPROVE;
    return (asked.subtask === 'a' && replies[turnOf(asked)]) || 'Done.';
  }, environment);
  await muster.put('/agents/custom', { role: 'code', prompt: 'Do as you are told.', ...definition });
  return {
    muster,
    /** What it was told after each of its replies. */
    told: () => muster.callsOf('a').slice(1).map(lastMessage),
    denials: async (id: string) =>
      (await muster.events(id)).filter(({ type }) => type === 'execution.denied').map(({ data }) => data),
    /** Answers the task's open escalation, or with no answer dismisses it. */
    async answer({ id, open_escalations: [open] }: any, answer?: string) {
      await muster.post(
        `/escalations/${open.id}/${answer ? 'resolve' : 'dismiss'}`,
        answer ? { answer } : {},
      );
      return muster.settled(id);
    },
  };
}
