/** A model may write `skill:NAME` where an agent's name goes, so that its schemas need no second field. */
import { BUILT_IN_ROLES, type AgentSummary } from '../../agents/catalog.js';
import { agentsBySkill } from './router.js';

const MARK = 'skill:';
const MAX_SKILLS_OFFERED = 10;

/** The skill that stands in place of an agent's name, if one does. */
export const skillIn = (agent: string): string | undefined =>
  agent.startsWith(MARK) ? agent.slice(MARK.length) : undefined;

/** Turns `{agent: "skill:x"}` into `{skill: "x"}`, and leaves any other value alone. */
export function withSkillApart(value: unknown): unknown {
  if (typeof value !== 'object' || value === null || !('agent' in value)) return value;
  const { agent, ...rest } = value;
  const skill = typeof agent === 'string' ? skillIn(agent) : undefined;
  return skill === undefined ? value : { ...rest, skill };
}

/** Turns `{skill: "x"}` with no agent into `{agent: "skill:x"}`. */
export function withSkillAsAgent(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  const { agent, skill } = value as Record<string, unknown>;
  return !agent && typeof skill === 'string' ? { ...value, agent: MARK + skill } : value;
}

/** Only a skill for which one of the project's own agents has a rival is worth a model's attention. */
export function skillsToOffer(agents: readonly AgentSummary[]): string[] {
  return [...agentsBySkill(agents)]
    .filter(([, able]) => able.length > 1 && able.some(({ name }) => !BUILT_IN_ROLES.has(name)))
    .slice(0, MAX_SKILLS_OFFERED)
    .map(([skill]) => MARK + skill);
}
