/** Turns a skill into an agent, for plans, workflows, the planner, delegation and declining alike. */
import { BUILT_IN_ROLES, type AgentCatalog, type AgentSummary } from '../../agents/catalog.js';
import { inputProblem } from '../../agents/contract.js';
import type { LearningTerms } from '../../domain/learning.js';
import { skillKey } from '../../domain/staffing.js';
import type { History } from '../history/history.js';
import { choose, type Choice } from './choose.js';
import { SkillRecord, type Standing } from './record.js';

const MAX_SKILLS_NAMED = 30;

/**
 * Each skill's agents, in the order that holds without a record: the project's own, then those that list the
 * skill earliest, then those with the fewest skills, then by name.
 */
export function agentsBySkill(agents: readonly AgentSummary[]): Map<string, AgentSummary[]> {
  const claims = agents
    .flatMap((agent) =>
      [...new Set(agent.skills.map(skillKey))].map((skill, place) => ({ agent, skill, place })),
    )
    .sort(
      (a, b) =>
        Number(BUILT_IN_ROLES.has(a.agent.name)) - Number(BUILT_IN_ROLES.has(b.agent.name)) ||
        a.place - b.place ||
        a.agent.skills.length - b.agent.skills.length ||
        (a.agent.name < b.agent.name ? -1 : 1),
    );
  const bySkill = new Map<string, AgentSummary[]>();
  for (const { skill, agent } of claims) {
    const able = bySkill.get(skill) ?? [];
    able.push(agent);
    bySkill.set(skill, able);
  }
  return bySkill;
}

export function unknownSkill(
  skill: string,
  known: Iterable<string>,
  otherwise = "add it to an agent's skills",
): string {
  const names = [...known].sort();
  const more = names.length > MAX_SKILLS_NAMED ? ` and ${names.length - MAX_SKILLS_NAMED} more` : '';
  const others =
    names.length > 0 ? `use one of ${names.slice(0, MAX_SKILLS_NAMED).join(', ')}${more}, or ` : '';
  return `${JSON.stringify(skill)} is an unknown skill; ${others}${otherwise}`;
}

export class Router {
  readonly bySkill: ReadonlyMap<string, readonly AgentSummary[]>;
  readonly #standings = new Map<string, Standing[]>();

  /** `candidates` are the agents that may be chosen. */
  constructor(
    candidates: readonly AgentSummary[],
    private readonly history: History,
    private readonly learning: Pick<LearningTerms, 'exploration'> | null,
  ) {
    this.bySkill = agentsBySkill(candidates);
  }

  /** Undefined if no candidate has the skill. With a null seed it does not explore. */
  choose(name: string, seed: string | null, refused: ReadonlySet<string> = new Set()): Choice | undefined {
    const skill = skillKey(name);
    const standings = this.#standingsOf(skill).filter(({ agent }) => !refused.has(agent));
    return choose(skill, standings, {
      pin: this.history.controls.pins.find((pin) => pin.skill === skill)?.agent,
      isLearning: this.learning !== null,
      seed: this.learning?.exploration ? seed : null,
    });
  }

  /** Passes over agents whose `input_schema` refuses the instructions. If all do, the caller's own check says why. */
  async route(
    skill: string,
    instructions: string,
    seed: string | null,
    agents: AgentCatalog,
  ): Promise<Choice | undefined> {
    const refused = new Set<string>();
    for (let choice; (choice = this.choose(skill, seed, refused)); refused.add(choice.agent))
      if (!(await inputProblem(await agents.get(choice.agent), instructions))) return choice;
    return this.choose(skill, null);
  }

  #standingsOf(skill: string): Standing[] {
    let standings = this.#standings.get(skill);
    if (!standings) {
      const record = new SkillRecord(this.history, skill);
      standings = (this.bySkill.get(skill) ?? []).map(({ name }) => record.standingOf(name));
      this.#standings.set(skill, standings);
    }
    return standings;
  }
}
