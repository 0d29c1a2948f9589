import { lastMessage, startMuster, type Script } from '../support/muster.js';

/** What a request's agent was told to do, without the rest of its brief. */
export const instructionsOf = (request: any): string =>
  lastMessage({ body: { messages: request.body.messages.slice(0, 2) } })
    .split(/^# Your subtask\n/m)
    .at(-1)!;

export const briefOf = (request: any): string => request.body.messages[1].content;

/** By default each agent answers with its instructions, in angle brackets. */
export async function startWith(
  source: string | object,
  script: Script = (request) => `<${instructionsOf(request)}>`,
) {
  const muster = await startMuster(script);
  await muster.put('/workflows/flow', source);
  return {
    ...muster,
    start: (inputs: object = {}, more: object = {}) => muster.run({ workflow: 'flow', inputs, ...more }),
    called: () => muster.model.requests.map(({ subtask }) => subtask),
    async answer(task: any, answer: string) {
      await muster.post(`/escalations/${task.open_escalations[0].id}/resolve`, { answer });
      return muster.settled(task.id);
    },
  };
}
