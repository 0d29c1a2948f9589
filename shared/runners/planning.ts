import type { Agent } from '../agents/catalog.js';
import type { AgentContext } from '../agents/context.js';
import { settingsOf } from './choice.js';
import { onlineRunners } from './presence.js';
import { profileFor } from './routing.js';

/** What the planner is told of each agent that works through a runner, to follow its description. By the agent's name. */
export async function runnerRemarks(
  { execution, storage, phrase }: AgentContext,
  agents: readonly Agent[],
): Promise<ReadonlyMap<string, string>> {
  const outside = agents.flatMap(({ name, runner }) =>
    runner === undefined ? [] : [{ name, ...settingsOf(runner) }],
  );
  const online = outside.length > 0 ? await onlineRunners(storage, execution.task.project) : [];
  return new Map(
    outside.map(({ name, program, needs }) => {
      const isServed = online.some((runner) => profileFor({ program, capabilities: needs }, runner));
      return [
        name,
        `; ${phrase('runner_agent', { program })}${isServed ? '' : `; ${phrase('runner_agent_offline')}`}`,
      ];
    }),
  );
}
