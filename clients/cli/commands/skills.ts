import type { Skill, SkillDetail } from '../../sdk/index.js';
import type { ClientFlags } from '../connection.js';
import type { Host } from '../host.js';
import { describeRoughCost, describeDuration } from '../output/estimate.js';
import { columns, toSeconds } from '../output/format.js';
import { take } from '../output/list.js';
import { report } from './report.js';

const MAX_TRIALS_SHOWN = 20;

function tableOf(skills: readonly Skill[]): string[] {
  const rows = skills.flatMap(({ name, agents, choice, pinned }) =>
    agents.map(({ agent, success, stood, unchecked, failed, seconds, cost_usd }) => [
      name,
      agent,
      success === null ? 'untried' : `${Math.round(success * 100)}%`,
      ...[stood, unchecked, failed].map(String),
      describeDuration(seconds),
      describeRoughCost(cost_usd),
      agent === pinned ? 'pinned' : agent === choice && agents.length > 1 ? 'chosen' : '',
    ]),
  );
  return columns([
    ['SKILL', 'AGENT', 'SUCCESS', 'STOOD', 'UNCHECKED', 'FAILED', 'TIME', 'COST', ''],
    ...rows,
  ]);
}

export function list(host: Host, flags: ClientFlags): Promise<number> {
  return report(
    host,
    flags,
    (client) => take(Infinity, (page) => client.iterateSkills(page)),
    (skills) => tableOf(skills).join('\n'),
  );
}

function describeSkill(skill: SkillDetail): string {
  const trials = skill.taught_by
    .slice(0, MAX_TRIALS_SHOWN)
    .map(({ at, task_id, subtask_id, agent, outcome, why }) => [
      toSeconds(at),
      task_id,
      subtask_id,
      agent,
      outcome,
      why,
    ]);
  const table =
    trials.length > 0
      ? ['', ...columns([['FINISHED', 'TASK', 'SUBTASK', 'AGENT', 'OUTCOME', 'WHY'], ...trials])]
      : [];
  return [...tableOf([skill]), '', skill.reason, ...table].join('\n');
}

export const show = (host: Host, flags: ClientFlags, skill: string): Promise<number> =>
  report(host, flags, (client) => client.getSkill(skill), describeSkill);

export const pin = (host: Host, flags: ClientFlags, skill: string, agent: string): Promise<number> =>
  report(host, flags, (client) => client.setSkill(skill, { pinned: agent }), describeSkill);

export const unpin = (host: Host, flags: ClientFlags, skill: string): Promise<number> =>
  report(host, flags, (client) => client.setSkill(skill, { pinned: null }), describeSkill);

export const reset = (host: Host, flags: ClientFlags, skill: string, agent?: string): Promise<number> =>
  report(host, flags, (client) => client.resetSkill(skill, { agent }), describeSkill);
