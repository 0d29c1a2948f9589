/** Handing work to other agents: a part of it, a question about it, all of it, or what follows it. */
import { z } from 'zod';
import { remarksSchema } from '../../domain/handoff.js';
import { LIMITS } from '../../domain/limits.js';
import type { AgentChoice } from '../../domain/requests.js';
import { skillKey } from '../../domain/staffing.js';
import { isWorker } from '../../domain/subtask.js';
import { MusterError } from '../../errors.js';
import { Halt } from '../../execution/execution.js';
import { parseJson } from '../../json.js';
import { routeAmong } from '../../learning/skills/in-execution.js';
import { skillIn, withSkillAsAgent } from '../../learning/skills/notation.js';
import { agentsBySkill, unknownSkill } from '../../learning/skills/router.js';
import type { Agent, AgentSummary } from '../catalog.js';
import type { AgentContext } from '../context.js';
import { inputProblem } from '../contract.js';
import { compileSchema, describeFlaws } from '../json-schema.js';
import { builtInTool, ToolError } from './tool.js';

const DEFAULT_ASK_SECONDS = 600;
const MAX_SCHEMA_CHARACTERS = 4_000;
const MAX_NAMES_SUGGESTED = 10;

const suggest = (agents: readonly AgentSummary[]): string[] =>
  agents
    .filter(({ description }) => description)
    .slice(0, MAX_NAMES_SUGGESTED)
    .map(({ name }) => name);

/** The agents that are within the `delegates` of each of these. */
async function delegatesOf(
  { agents, execution }: AgentContext,
  choosers: readonly Agent[],
): Promise<AgentSummary[]> {
  if (!isWorker(execution.dispatch))
    throw new ToolError('Only a subtask of the plan can turn to other agents.');
  const all = await agents.list();
  return all.filter(({ name }) => choosers.every(({ delegates }) => delegates?.includes(name) ?? true));
}

/** A child would see for it. */
function requireSighted({ agent }: AgentContext): void {
  if (agent.blind)
    throw new ToolError("You work without seeing the others' work, so you cannot turn to them.");
}

const choiceOf = (agent: AgentSummary | undefined): AgentChoice | undefined =>
  agent && { name: agent.name, role: agent.role };

async function delegateFor(agent: string, instructions: string, context: AgentContext): Promise<AgentChoice> {
  const delegates = await delegatesOf(context, [context.agent]);
  const skill = skillIn(agent);
  if (skill === undefined) {
    const found = choiceOf(delegates.find(({ name }) => name === agent));
    if (found) return found;
    const names = context.agent.delegates ?? suggest(delegates);
    throw new ToolError(`You cannot delegate to ${JSON.stringify(agent)}. Choose from: ${names.join(', ')}.`);
  }
  const others = delegates.filter(({ name }) => name !== context.agent.name);
  const routed = await routeAmong(others, skill, instructions, context);
  if (routed) return routed;
  throw new ToolError(`${unknownSkill(skill, agentsBySkill(others).keys(), 'do it yourself')}.`);
}

async function checkedSchema(text: string): Promise<string> {
  if (text.length > MAX_SCHEMA_CHARACTERS)
    throw new ToolError(`The schema is over ${MAX_SCHEMA_CHARACTERS} characters.`);
  const { data } = z.record(z.string(), z.unknown()).safeParse(parseJson(text));
  if (!data) throw new ToolError('The schema must be a JSON object, such as {"type": "object"}.');
  const compiled = await compileSchema(data);
  if ('flaws' in compiled) throw new ToolError(`The schema cannot be used: ${describeFlaws(compiled.flaws)}`);
  return text;
}

/** Those with the most of the agent's skills. Work on files stays in its role, or an answer in words would complete it. */
function peersOf({ role, skills }: Agent, agents: readonly AgentSummary[]): AgentSummary[] {
  const wanted = new Set(skills.map(skillKey));
  const shared = (other: AgentSummary): number =>
    role === 'code' && other.role !== role
      ? 0
      : other.skills.filter((skill) => wanted.has(skillKey(skill))).length;
  const most = agents.reduce((max, other) => Math.max(max, shared(other)), 1);
  return agents.filter((other) => shared(other) === most);
}

/** By the skill that the agent names, or else by the subtask's, or else among the agent's peers. */
async function successorOf(
  others: readonly AgentSummary[],
  named: string | undefined,
  context: AgentContext,
): Promise<AgentChoice | undefined> {
  const { instructions, team } = context.execution.dispatch;
  const skill = named?.trim() ? named : team.skill;
  if (skill !== undefined) return routeAmong(others, skill, instructions, context);
  const peers = peersOf(context.agent, others);
  const held = agentsBySkill(peers);
  const common = context.agent.skills.find((own) => held.has(skillKey(own)));
  return common === undefined ? undefined : routeAmong(peers, common, instructions, context);
}

export const delegationTools = [
  builtInTool({
    name: 'delegate',
    parameters: z.preprocess(
      withSkillAsAgent,
      z.object({
        agent: z.string(),
        instructions: z.string().min(1).max(LIMITS.instructionCharacters),
      }),
    ),
    async run({ instructions, ...wanted }, context) {
      requireSighted(context);
      const agent = await delegateFor(wanted.agent, instructions, context);
      const problem = await inputProblem(await context.agents.get(agent.name), instructions);
      if (problem) throw new ToolError(`The instructions ${problem}.`);
      const request = { type: 'delegate', agent, instructions, workspace: null } as const;
      return { text: context.phrase('request_made'), request };
    },
  }),

  builtInTool({
    name: 'ask',
    parameters: z.object({
      to: z.string().max(100),
      question: z.string().min(1).max(LIMITS.messageCharacters),
      // Described as text, since some providers refuse an object with no properties.
      schema: z
        .preprocess(
          (given) => (given && typeof given === 'object' ? JSON.stringify(given) : given),
          z.string(),
        )
        .optional(),
      timeout_seconds: z.number().positive().max(LIMITS.waitSeconds).optional(),
    }),
    async run({ to, question, schema, timeout_seconds = DEFAULT_ASK_SECONDS }, context) {
      requireSighted(context);
      const found = (await delegatesOf(context, [context.agent])).find(({ name }) => name === to);
      const agent = choiceOf(found) ?? null;
      const request = {
        to,
        agent,
        question,
        schema: schema ? await checkedSchema(schema) : null,
        timeout_seconds,
      };
      return { text: context.phrase('request_made'), request: { type: 'ask', ...request, workspace: null } };
    },
  }),

  builtInTool({
    name: 'decline',
    parameters: z.object({ reason: z.string().min(1), skill: z.string().max(100).optional() }),
    async run({ reason, skill }, context) {
      const { execution, agent, principals, phrase } = context;
      const { declined_by } = execution.dispatch.team;
      // Whoever takes a child over works for its parent, and must be one that the parent could have chosen.
      const others = (await delegatesOf(context, [agent, ...principals.slice(0, 1)])).filter(
        ({ name }) => name !== agent.name,
      );
      const untried = others.filter(({ name }) => !declined_by.includes(name));
      const passTo = (to: AgentChoice | undefined): void => {
        if (to) throw new Halt({ kind: 'declined', reason, to });
      };
      if (declined_by.length < LIMITS.reroutes) passTo(await successorOf(untried, skill, context));

      const question = `The agent "${agent.name}" declines its subtask, and no other is left with the skill. Name an agent to take it, or tell this one how to go on. Its reason: ${reason}`;
      const answer = execution.answerTo({ reason: 'question', question, options: suggest(untried) });
      if (answer === null) throw new MusterError('agent_failed', `Its agent declined it: ${reason}`);
      passTo(
        choiceOf(
          (await context.agents.list()).find(({ name }) => name === answer.trim() && name !== agent.name),
        ),
      );
      return { text: phrase('person_answered', { answer }) };
    },
  }),

  builtInTool({
    name: 'hand_off',
    isSelfContained: true,
    parameters: remarksSchema,
    run: (remarks, { phrase }) => ({ text: phrase('handoff_kept'), remarks }),
  }),
];
