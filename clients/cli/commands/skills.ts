import type { MusterClient, Skill, SkillDetail } from '../../sdk/index.js';
import { withConnection, type ClientFlags } from '../connection.js';
import { EXIT } from '../exit.js';
import type { Host } from '../host.js';
import { describeCost, describeDuration } from '../output/estimate.js';
import { columns, toSeconds } from '../output/format.js';
import { take } from '../output/list.js';
import { print, printJson } from '../output/terminal.js';

const MAX_TRIALS_SHOWN = 20;

function tableOf(skills: readonly Skill[]): string[] {
  const rows = skills.flatMap(({ name, agents, choice, pinned }) =>
    agents.map(({ agent, success, stood, unchecked, failed, seconds, cost_usd }) => [
      name,
      agent,
      success === null ? 'untried' : `${Math.round(success * 100)}%`,
      ...[stood, unchecked, failed].map(String),
      describeDuration(seconds),
      describeCost(cost_usd),
      agent === pinned ? 'pinned' : agent === choice && agents.length > 1 ? 'chosen' : '',
    ]),
  );
  return columns([
    ['SKILL', 'AGENT', 'SUCCESS', 'STOOD', 'UNCHECKED', 'FAILED', 'TIME', 'COST', ''],
    ...rows,
  ]);
}

export function list(host: Host, flags: ClientFlags): Promise<number> {
  return withConnection(host, flags, 'look', async ({ client }) => {
    const skills = await take(Infinity, (page) => client.iterateSkills(page));
    await (flags.json ? printJson(skills) : print(tableOf(skills).join('\n')));
    return EXIT.ok;
  });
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

function report(
  host: Host,
  flags: ClientFlags,
  call: (client: MusterClient) => Promise<SkillDetail>,
): Promise<number> {
  return withConnection(host, flags, 'look', async ({ client }) => {
    const skill = await call(client);
    await (flags.json ? printJson(skill) : print(describeSkill(skill)));
    return EXIT.ok;
  });
}

export const show = (host: Host, flags: ClientFlags, skill: string): Promise<number> =>
  report(host, flags, (client) => client.getSkill(skill));

export const pin = (host: Host, flags: ClientFlags, skill: string, agent: string): Promise<number> =>
  report(host, flags, (client) => client.setSkill(skill, { pinned: agent }));

export const unpin = (host: Host, flags: ClientFlags, skill: string): Promise<number> =>
  report(host, flags, (client) => client.setSkill(skill, { pinned: null }));

export const reset = (host: Host, flags: ClientFlags, skill: string, agent?: string): Promise<number> =>
  report(host, flags, (client) => client.resetSkill(skill, { agent }));
