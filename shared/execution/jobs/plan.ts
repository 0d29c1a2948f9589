import { z } from 'zod';
import { goalSection, historySections, projectSections } from '../../agents/brief.js';
import { runAgent, type Reading } from '../../agents/loop.js';
import { LIMITS } from '../../domain/limits.js';
import { boundedList, checkPlan, plannedSubtaskSchema, type SubtaskSpec } from '../../domain/plan.js';
import type { Role } from '../../domain/roles.js';
import { describeProblems } from '../../errors.js';
import { strictJsonSchema } from '../../models/strict-schema.js';
import { parseStructured } from '../../models/structured.js';
import type { JsonSchema } from '../../ports/models.js';
import type { Job } from './job.js';

const withoutNulls = (value: unknown): unknown =>
  typeof value === 'object' && value !== null
    ? Object.fromEntries(Object.entries(value).filter(([, field]) => field !== null))
    : value;

/** As in a user's plan, but for what models add: fields of their own, and null for those they leave out. */
const replySchema = z.object({
  subtasks: boundedList(
    z.preprocess(withoutNulls, z.object(plannedSubtaskSchema.shape)),
    LIMITS.subtasks,
    'subtasks',
  ),
});

export function planFormat(agents: readonly string[]): JsonSchema {
  const subtask = z.object({
    id: z.string(),
    agent: z.enum(agents),
    instructions: z.string(),
    depends_on: z.array(z.string()),
  });
  return strictJsonSchema(z.object({ subtasks: z.array(subtask) }));
}

function readPlan(text: string, roles: ReadonlyMap<string, Role>): Reading<SubtaskSpec[]> {
  const parsed = parseStructured(text, replySchema);
  if (!parsed.ok) return parsed;
  const checked = checkPlan(parsed.value.subtasks, roles);
  return 'specs' in checked
    ? { ok: true, value: checked.specs }
    : { ok: false, problem: describeProblems(checked.problems) };
}

export const plan: Job = async (context) => {
  const { agents, phrase } = context;
  const roles = await agents.roles();
  const offered = (await Promise.all([...roles.keys()].map((name) => agents.get(name)))).filter(
    ({ description }) => description,
  );
  const team = offered.map(({ name, description = '' }) => `- ${name}: ${description}`).join('\n');

  const subtasks = await runAgent(context, {
    brief: () => [
      { title: phrase('title_agents'), text: team },
      ...projectSections(context),
      ...historySections(context),
      goalSection(context),
    ],
    tools: context.agent.tools,
    format: { name: 'plan', schema: planFormat(offered.map(({ name }) => name)) },
    read: (text) => readPlan(text, roles),
  });
  return { output: subtasks.map(({ id, agent }) => `${id} (${agent})`).join('\n'), plan: subtasks };
};
