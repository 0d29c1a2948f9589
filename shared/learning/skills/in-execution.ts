/** Routing for an agent at work, which may turn only to some of the others. */
import type { AgentSummary } from '../../agents/catalog.js';
import type { AgentContext } from '../../agents/context.js';
import type { AgentChoice } from '../../domain/requests.js';
import { historyFor, settingOf } from '../staffing.js';
import { Router } from './router.js';

/** Undefined if none of the candidates has the skill. Called inside a step, so a replay gets the same. */
export async function routeAmong(
  candidates: readonly AgentSummary[],
  skill: string,
  instructions: string,
  context: AgentContext,
): Promise<AgentChoice | undefined> {
  const { execution, agents } = context;
  const { learning, execution_id } = execution.dispatch;
  const router = new Router(candidates, await historyFor(settingOf(context), true), learning);
  const choice = await router.route(skill, instructions, `${execution_id} ${execution.position}`, agents);
  const chosen = candidates.find(({ name }) => name === choice?.agent);
  return chosen && { name: chosen.name, role: chosen.role, routing: choice?.routing };
}
