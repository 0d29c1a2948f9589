import { skillKey } from '../../domain/staffing.js';
import { invalidInput, MusterError } from '../../errors.js';
import { changeControls } from '../../learning/history/controls.js';
import { noHistory, readHistory, type History } from '../../learning/history/history.js';
import { readLearning } from '../../learning/settings.js';
import { byRecord } from '../../learning/skills/choose.js';
import { SkillRecord, trialsOf } from '../../learning/skills/record.js';
import { agentsBySkill, Router, unknownSkill } from '../../learning/skills/router.js';
import { pageQueryOf, pageView } from '../paging.js';
import { route, type Caller, type Route } from '../route.js';
import { pageQuerySchema, pageSchema } from '../schemas/common.js';
import {
  MAX_TEACHERS,
  skillDetailSchema,
  skillRequestSchema,
  skillResetSchema,
  skillViewSchema,
  type SkillDetailView,
  type SkillView,
} from '../schemas/skill.js';

interface Registry {
  readonly history: History;
  readonly router: Router;
}

/** The record can be read while learning is off, though it then decides nothing. */
async function registryOf({ ports, project, agents }: Caller): Promise<Registry> {
  const [history, { enabled }] = await Promise.all([
    readHistory(ports, project),
    readLearning(ports.records, project),
  ]);
  const router = enabled
    ? new Router(await agents.list(), history, { exploration: false })
    : new Router(await agents.list(), noHistory(history.controls), null);
  return { history, router };
}

const tidy = (value: number | null): number | null => value && Number(value.toPrecision(4));

function skillView(
  name: string,
  { history, router }: Registry,
  record = new SkillRecord(history, name),
): SkillView {
  const { pins, resets } = history.controls;
  const choice = router.choose(name, null);
  const standings = (router.bySkill.get(name) ?? [])
    .map((agent) => record.standingOf(agent.name))
    .sort(byRecord);
  return {
    name,
    pinned: pins.find(({ skill }) => skill === name)?.agent ?? null,
    choice: choice?.agent ?? '',
    reason: choice?.routing.reason ?? '',
    reset_at: resets.findLast(({ skill }) => skill === name)?.at ?? null,
    agents: standings.map((standing) => {
      const { estimate, hope, doubt, success, seconds, cost_usd, ...counts } = standing;
      return {
        ...counts,
        trials: trialsOf(standing),
        success: tidy(success),
        seconds: tidy(seconds),
        cost_usd: tidy(cost_usd),
      };
    }),
  };
}

/** Gives the skill's name as it is stored. `agent`, if there is one, must have the skill. */
async function requireSkill(
  given: string,
  { agents }: Caller,
  field = '',
  agent?: string | null,
): Promise<string> {
  const bySkill = agentsBySkill(await agents.list());
  const able = bySkill.get(skillKey(given))?.map(({ name }) => name);
  if (!able) throw new MusterError('not_found', `${unknownSkill(given, bySkill.keys())}.`);
  if (typeof agent === 'string' && !able.includes(agent))
    throw invalidInput([
      {
        field,
        message: `${JSON.stringify(agent)} does not have the skill; use one of ${able.slice(0, 30).join(', ')}`,
      },
    ]);
  return skillKey(given);
}

async function detailOf(name: string, caller: Caller): Promise<SkillDetailView> {
  const registry = await registryOf(caller);
  const record = new SkillRecord(registry.history, name);
  const view = skillView(name, registry, record);
  const taught_by = record
    .evidenceOf(view.agents.map(({ agent }) => agent))
    .slice(0, MAX_TEACHERS)
    .map(({ run, trial: { id, agent, outcome, why } }) => ({
      task_id: run.task_id,
      subtask_id: id,
      agent,
      outcome,
      why,
      at: run.finished_at,
    }));
  return { ...view, taught_by };
}

export const skillRoutes: readonly Route[] = [
  route({
    method: 'get',
    path: '/skills',
    name: 'listSkills',
    summary: "List the agents' skills by name, with each agent's measured success, cost and time",
    query: pageQuerySchema,
    response: pageSchema(skillViewSchema),
    async handle({ query }, caller) {
      const { after = '', limit } = pageQueryOf(query);
      const registry = await registryOf(caller);
      const names = [...registry.router.bySkill.keys()].filter((name) => name > after).sort();
      const items = names.slice(0, limit).map((name) => skillView(name, registry));
      return pageView({ items, next: names.length > limit ? (names[limit - 1] ?? null) : null });
    },
  }),
  route({
    method: 'get',
    path: '/skills/{skill}',
    name: 'getSkill',
    summary: 'Read a skill, and the tasks that its record comes from',
    response: skillDetailSchema,
    handle: async ({ params }, caller) => detailOf(await requireSkill(params.skill, caller), caller),
  }),
  route({
    method: 'put',
    path: '/skills/{skill}',
    name: 'setSkill',
    summary: 'Pin a skill to one agent, or unpin it',
    body: skillRequestSchema,
    response: skillDetailSchema,
    async handle({ params, body: { pinned } }, caller) {
      const skill = await requireSkill(params.skill, caller, 'pinned', pinned);
      const declared = agentsBySkill(await caller.agents.list());
      await changeControls(caller.ports.records, caller.project, ({ pins }) => ({
        pins: [
          ...pins.filter((pin) => pin.skill !== skill && declared.has(pin.skill)),
          ...(pinned === null ? [] : [{ skill, agent: pinned }]),
        ],
      }));
      return detailOf(skill, caller);
    },
  }),
  route({
    method: 'post',
    path: '/skills/{skill}/reset',
    name: 'resetSkill',
    summary: "Start a skill's record afresh, for one agent or for all",
    body: skillResetSchema,
    response: skillDetailSchema,
    async handle({ params, body: { agent = null } }, caller) {
      const skill = await requireSkill(params.skill, caller, 'agent', agent);
      const at = new Date(caller.ports.clock.now()).toISOString();
      await changeControls(caller.ports.records, caller.project, ({ resets }) => ({
        resets: [
          ...resets.filter((old) => old.skill !== skill || (agent !== null && old.agent !== agent)),
          { skill, agent, at },
        ],
      }));
      return detailOf(skill, caller);
    },
  }),
];
