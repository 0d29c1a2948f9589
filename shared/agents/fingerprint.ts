import { sha256 } from '../hash.js';
import type { Agent, AgentCatalog } from './catalog.js';

/** Changes with the agent's definition, with the templates that it includes, and with any of the phrases. */
export async function agentFingerprint(
  { version, includes, ...definition }: Agent,
  agents: AgentCatalog,
): Promise<string> {
  return sha256(JSON.stringify([definition, [...(includes ?? [])], [...(await agents.templates())]]));
}
