/** What an agent is told of the others in its task. */
import type { Mail } from '../../domain/mail.js';
import { capOfAgent } from '../../domain/usage.js';
import type { Section } from '../brief.js';
import { BUILT_IN_ROLES, type AgentSummary } from '../catalog.js';
import type { AgentContext } from '../context.js';
import { contextToolsAskedFor } from '../tools/shared-context.js';
import { grantsOf } from '../definition.js';
import { defuse } from '../tools/untrusted.js';

const MAX_AGENTS_LISTED = 20;

/** Describing the tools adds to every call, which a budget below these cannot spare. */
const SMALL_BUDGET = { tokens: 100_000, usd: 0.1 } as const;

/** Whether it is told of all its tools, and so of the same ones as in every other such subtask. */
export function isFullyEquipped({ execution }: AgentContext): boolean {
  const { team, budget, agent } = execution.dispatch;
  const isThrifty = [budget.cap, capOfAgent(budget.cap, agent)].some(
    ({ max_tokens, max_usd }) =>
      (max_tokens ?? Infinity) < SMALL_BUDGET.tokens || (max_usd ?? Infinity) < SMALL_BUDGET.usd,
  );
  return team.mates.length > 0 && !isThrifty;
}

/** The tools that it is not told of. A subtask that stands alone needs none, and a small model calls any on offer. */
export function toolsForTeamsOnly(context: AgentContext): readonly string[] {
  if (isFullyEquipped(context)) return [];
  const { execution, agent } = context;
  const listed = [...agent.tools, ...contextToolsAskedFor(execution.dispatch)];
  return agent.in_a_team.filter((name) => !listed.includes(name));
}

const isBuiltIn = ({ name }: AgentSummary): boolean => BUILT_IN_ROLES.has(name);

async function describeAgents({ agent, agents }: AgentContext): Promise<string> {
  const others = (await agents.list()).filter(
    ({ name, description }) => agent.delegates?.includes(name) ?? description,
  );
  return [...others.filter(isBuiltIn), ...others.filter((other) => !isBuiltIn(other))]
    .slice(0, MAX_AGENTS_LISTED)
    .map(({ name, skills }) => (skills.length > 0 ? `${name} (${skills.join(', ')})` : name))
    .join(', ');
}

/** The two are apart, since `rules` is the same in every subtask: it is stored once, and a provider can cache it. */
export async function teamSections(context: AgentContext): Promise<{ rules: Section; mates: Section }> {
  const { execution, agent, phrase } = context;
  const { subtask_id, team } = execution.dispatch;
  const unlisted = toolsForTeamsOnly(context);
  const has = (tool: string): boolean => grantsOf(agent).includes(tool) && !unlisted.includes(tool);
  const mates = team.mates.map(({ id, agent: name }) => `${id} (${name})`).join(', ');
  const lines = [
    (has('delegate') || has('ask')) && phrase('team_agents', { agents: await describeAgents(context) }),
    has('delegate') && execution.dispatch.learning && phrase('delegate_skills'),
    has('claim_paths') && phrase('team_claims'),
    has('decline') && phrase('team_decline'),
    (has('read_context') || has('write_context')) && phrase('team_context'),
    mates && has('send_message') && phrase('team_mail'),
  ];
  return {
    rules: { title: phrase('title_team'), text: lines.filter(Boolean).join('\n') },
    mates: {
      title: phrase('title_mates'),
      text: mates && has('send_message') ? phrase('team_mates', { subtask_id, mates }) : '',
    },
  };
}

/** Each is a line of JSON, so that no body can pass for another message, or for a person's. */
export function describeMail({ phrase }: Pick<AgentContext, 'phrase'>, mail: readonly Mail[]): string {
  const lines = mail.map(({ number, from, to, priority, reply_to, asks, body }) =>
    JSON.stringify({
      number,
      from: from ?? phrase('mail_person'),
      to,
      ...(priority !== 'normal' && { priority }),
      ...(reply_to !== null && { reply_to }),
      ...(asks && { awaits_reply: true }),
      ...(asks?.schema && { reply_schema: JSON.parse(asks.schema) as unknown }),
      body,
    }),
  );
  const advice = mail.some(({ asks }) => asks) ? [phrase('mail_reply')] : [];
  return [phrase('mail_arrived'), ...lines.map(defuse), ...advice].join('\n');
}
