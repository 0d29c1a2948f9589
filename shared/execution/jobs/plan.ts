import { z } from 'zod';
import {
  goalSection,
  historySections,
  planSection,
  projectSections,
  type Section,
} from '../../agents/brief.js';
import type { AgentContext } from '../../agents/context.js';
import { runAgent } from '../../agents/loop.js';
import { describeAgent, offeredFor } from '../../agents/offer.js';
import type { Dispatch } from '../../domain/dispatch.js';
import { LIMITS } from '../../domain/limits.js';
import { editProblems, revisionOf } from '../../domain/plan-changes.js';
import {
  boundedList,
  checkPlan,
  plannedSubtaskSchema,
  specsOf,
  type PlanCheck,
  type PlannedSubtask,
  type SubtaskSpec,
} from '../../domain/plan.js';
import type { Role } from '../../domain/roles.js';
import { describeProblems } from '../../errors.js';
import { preparePlan } from '../../learning/prepare-plan.js';
import { skillsToOffer, withSkillApart } from '../../learning/skills/notation.js';
import { settingOf } from '../../learning/staffing.js';
import { strictJsonSchema } from '../../models/strict-schema.js';
import { parseStructured, type Parsed } from '../../models/structured.js';
import type { JsonSchema } from '../../ports/models.js';
import { runnerRemarks } from '../../runners/planning.js';
import type { Job } from './job.js';

const withoutNulls = (value: unknown): unknown =>
  typeof value === 'object' && value !== null
    ? Object.fromEntries(Object.entries(value).filter(([, field]) => field !== null))
    : value;

/** As in a user's plan, but for what models add: fields of their own, and null for those they leave out. */
const replySchema = z.object({
  subtasks: boundedList(
    z.preprocess((given) => withSkillApart(withoutNulls(given)), z.object(plannedSubtaskSchema.shape)),
    LIMITS.subtasks,
    'subtasks',
  ),
});

export function planFormat(agents: readonly string[]): JsonSchema {
  const subtask = z.object({
    id: z.string(),
    instructions: z.string(),
    // After the instructions, so that a small model knows the work by the time that it chooses.
    agent: z.enum(agents),
    depends_on: z.array(z.string()),
  });
  return strictJsonSchema(z.object({ subtasks: z.array(subtask) }));
}

/** A revision must fit in with what has completed. */
function checkRevision(
  subtasks: readonly PlannedSubtask[],
  roles: ReadonlyMap<string, Role>,
  before: NonNullable<Dispatch['plan']>,
): PlanCheck {
  const checked = specsOf(subtasks, roles);
  if ('problems' in checked) return checked;
  const current = before.filter(({ retired }) => !retired);
  const reused = before.filter(({ id, retired }) => retired && subtasks.some((subtask) => subtask.id === id));
  const problems = [
    ...reused.map(({ id }) => ({ field: 'subtasks', message: `the id "${id}" is used up; choose another` })),
    ...editProblems(current, revisionOf(current, checked.specs)),
  ];
  return problems.length > 0 ? { problems } : checked;
}

async function readPlan(text: string, context: AgentContext): Promise<Parsed<SubtaskSpec[]>> {
  const { execution, copy, model } = context;
  const parsed = parseStructured(text, replySchema);
  if (!parsed.ok) return parsed;
  const before = execution.dispatch.plan;
  // Small models list the files that a subtask needs among its dependencies. Every subtask has those anyway.
  const ids = new Set([...parsed.value.subtasks, ...(before ?? [])].map(({ id }) => id));
  // A lone subtask can depend on nothing, and a correction is slow where the model is small enough for drafts.
  const isAlone = model.drafts > 0 && !before && parsed.value.subtasks.length === 1;
  const subtasks = parsed.value.subtasks.map(({ depends_on, skill, ...subtask }) => ({
    ...subtask,
    // Beside an agent, it is a model's remark, and not worth a correction.
    skill: subtask.agent === undefined ? skill : undefined,
    depends_on: isAlone ? [] : depends_on?.filter((id) => ids.has(id) || !copy.files.has(id)),
  }));
  const setting = { ...settingOf(context), current: before?.filter(({ status }) => status === 'completed') };
  const checked = await preparePlan(
    subtasks,
    setting,
    before ? (staffed, roles) => checkRevision(staffed, roles, before) : checkPlan,
  );
  return 'problems' in checked
    ? { ok: false, problem: describeProblems(checked.problems) }
    : { ok: true, value: checked.specs };
}

function revisionSections(context: AgentContext): Section[] {
  const { execution, phrase } = context;
  if (!execution.dispatch.plan) return [];
  return [
    planSection(context),
    { title: phrase('title_revision'), text: execution.dispatch.instructions },
    { title: phrase('title_now'), text: phrase('revise') },
  ];
}

/** Writes the plan, or revises it. */
export const plan: Job = async (context) => {
  const { agents, phrase } = context;
  const { goal, instructions, learning } = context.execution.dispatch;
  const offered = await offeredFor(`${goal}\n${instructions}`, agents);
  const remarks = await runnerRemarks(context, offered);
  const skills = learning ? skillsToOffer(offered) : [];
  const team = (areSpecialists: boolean): string =>
    offered
      .filter(({ seldom_needed }) => seldom_needed === areSpecialists)
      .map((agent) => describeAgent(agent, context) + (remarks.get(agent.name) ?? ''))
      .join('\n');

  const subtasks = await runAgent(context, {
    brief: () => [
      { title: phrase('title_specialists'), text: team(true) },
      { title: phrase('title_agents'), text: team(false) },
      {
        title: phrase('title_skills'),
        text: skills.length > 0 ? phrase('plan_skills', { skills: skills.join(', ') }) : '',
      },
      ...projectSections(context),
      ...historySections(context),
      goalSection(context),
      ...revisionSections(context),
    ],
    tools: context.agent.tools,
    format: { name: 'plan', schema: planFormat([...offered.map(({ name }) => name), ...skills]) },
    read: (text) => readPlan(text, context),
  });
  return { output: subtasks.map(({ id, agent }) => `${id} (${agent})`).join('\n'), plan: subtasks };
};
