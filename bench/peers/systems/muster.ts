/** Muster as a user has it: the built SDK, talking to `muster serve` over HTTP. */
import { MusterClient, type AgentRequest, type TaskRequest } from '../../../dist/clients/sdk/index.js';
import { markerOf, outputsIn } from '../protocol.ts';
import { API_KEY, type Setting, type System } from './system.ts';

export interface MusterSettings {
  readonly task: Pick<TaskRequest, 'max_parallel' | 'cache'>;
  /** An agent of the project's own for every step. Default: the built-in `analysis`. */
  readonly agent?: AgentRequest;
}

export async function open({ address }: Setting, settings: MusterSettings): Promise<System> {
  const muster = new MusterClient({ url: `http://${address}`, apiKey: API_KEY });
  const agent = settings.agent ? 'step' : 'analysis';
  if (settings.agent) await muster.putAgent(agent, settings.agent);

  return {
    async run({ steps }, run) {
      const subtasks = steps.map((step) => ({
        id: step.id,
        agent,
        instructions: markerOf(run, step),
        depends_on: [...step.dependsOn],
      }));
      const { id } = await muster.createTask({ goal: run, plan: { subtasks }, ...settings.task });
      const { status, result, error } = await muster.waitForTask(id);
      if (!result) throw new Error(`The task is ${status}: ${JSON.stringify(error)}`);
      return outputsIn(result.output);
    },
  };
}
