import { z } from 'zod';
import type { Problem } from '../errors.js';
import { flowSchema, memberSchema } from './flow.js';
import { DEFAULTS, LIMITS, PRIORITY_LIMIT } from './limits.js';
import { patternsSchema } from './path-patterns.js';
import { ROLES, type Role } from './roles.js';
import { predictionSchema, routingSchema, skillSchema, staffingOf, type Staffing } from './staffing.js';
import { excerpt } from './stored-text.js';
import { targetSchema } from './target.js';

/** A list whose length is checked before its items, so that an oversized one is refused at once. */
export function boundedList<Item extends z.ZodType>(
  item: Item,
  max: number,
  noun: string,
  remedy = 'split the work into several tasks',
): z.ZodType<z.output<Item>[], z.input<Item>[]> {
  return z.preprocess((value: z.input<Item>[], context) => {
    if (Array.isArray(value) && value.length > max) {
      context.addIssue(`has ${value.length} ${noun}, and the limit is ${max}; ${remedy}`);
    }
    return value;
  }, z.array(item).max(max));
}

export const prioritySchema = z.int().min(-PRIORITY_LIMIT).max(PRIORITY_LIMIT).describe('Higher runs first.');

export const plannedSubtaskSchema = z.strictObject({
  id: z
    .string()
    .regex(
      /^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$/,
      'use 1 to 64 letters, digits, "_" or "-", starting with a letter or digit',
    ),
  agent: z.string().max(100).optional(),
  skill: skillSchema.optional().describe('With no `agent`, it goes to the one with the best record at this.'),
  instructions: z.string().max(LIMITS.instructionCharacters).regex(/\S/, 'say what the agent should do'),
  depends_on: boundedList(z.string().max(100), LIMITS.subtasks, 'dependencies').optional(),
  priority: prioritySchema.optional(),
  max_attempts: z.int().min(1).max(LIMITS.attempts).optional().describe(`Default: ${DEFAULTS.maxAttempts}.`),
  timeout_seconds: z
    .number()
    .positive()
    .max(LIMITS.timeoutSeconds)
    .optional()
    .describe("Default: the agent's."),
  cache: z.boolean().optional().describe('Reuse its result while all that it depends on is unchanged.'),
  claims: patternsSchema.optional().describe('Paths that no other claim may overlap while it runs.'),
});

export type PlannedSubtask = z.infer<typeof plannedSubtaskSchema>;

/** Where a child came from. */
export const originSchema = z.object({
  parent: z.string(),
  /** The files that it starts from. */
  workspace: z.string().nullable(),
  /** For a question: the JSON Schema of the answer, and the finished subtask that was asked. */
  schema: z.string().nullable(),
  speaks_for: z.string().nullable(),
});

export type Origin = z.infer<typeof originSchema>;

export const subtaskSpecSchema = z.object({
  id: z.string(),
  /** `work` comes from a plan, and `flow` is a workflow's step that no agent does. The core adds the others. */
  kind: z.enum([
    'baseline',
    'plan',
    'work',
    'flow',
    'validate',
    'mend',
    'review',
    'package',
    'publish',
    'replan',
    'coordinate',
    'probe',
    'reflect',
    'delegate',
    'consult',
  ]),
  agent: z.string(),
  role: z.enum(ROLES),
  instructions: z.string(),
  depends_on: z.array(z.string()),
  priority: z.int(),
  max_attempts: z.int(),
  timeout_seconds: z.number().nullable(),
  claims: z.array(z.string()).optional(),
  cache: z.literal(true).optional(),
  origin: originSchema.optional(),
  target: targetSchema.optional(),
  flow: flowSchema.optional(),
  member: memberSchema.optional(),
  routing: routingSchema.optional(),
  predicted: predictionSchema.optional(),
});

/** A subtask as the ledger records it: checked, with its defaults filled in. */
export type SubtaskSpec = z.infer<typeof subtaskSpecSchema>;

export type PlanCheck = { readonly specs: SubtaskSpec[] } | { readonly problems: Problem[] };

type Node = Pick<SubtaskSpec, 'id' | 'depends_on'>;

/** Fills in the defaults, and checks the agents. `roles` maps each agent that there is to its role. */
export function specsOf(
  subtasks: readonly (PlannedSubtask & Staffing)[],
  roles: ReadonlyMap<string, Role>,
): PlanCheck {
  const problems: Problem[] = [];
  const specs: SubtaskSpec[] = [];
  for (const [index, { id, agent = '', instructions, ...rest }] of subtasks.entries()) {
    const { priority = 0, max_attempts = DEFAULTS.maxAttempts, timeout_seconds = null } = rest;
    const depends_on = [...new Set(rest.depends_on)];
    const role = roles.get(agent);
    if (role)
      specs.push({
        id,
        kind: 'work',
        agent,
        role,
        instructions,
        depends_on,
        priority,
        max_attempts,
        timeout_seconds,
        ...(rest.claims?.length && { claims: rest.claims }),
        ...staffingOf(rest),
        ...(rest.cache && { cache: true }),
      });
    else problems.push({ field: `subtasks[${index}].agent`, message: unknownAgent(agent, roles) });
  }
  return problems.length > 0 ? { problems } : { specs };
}

const MAX_AGENTS_NAMED = 30;

export function unknownAgent(agent: string, roles: ReadonlyMap<string, Role>): string {
  const names = [...roles.keys()].slice(0, MAX_AGENTS_NAMED);
  const more = roles.size > names.length ? ` and ${roles.size - names.length} more` : '';
  return `${JSON.stringify(agent)} is an unknown agent; use one of ${names.join(', ')}${more}`;
}

/** Checks ids, dependencies and cycles. `fieldOf` names a node in the problems. */
export function graphProblems(
  nodes: readonly Node[],
  fieldOf = (index: number): string => `subtasks[${index}]`,
): Problem[] {
  if (nodes.length === 0) return [{ field: 'subtasks', message: 'is empty; give at least one subtask' }];
  if (nodes.reduce((sum, { depends_on }) => sum + depends_on.length, 0) > LIMITS.dependencies) {
    return [
      {
        field: 'subtasks',
        message: `has more than ${LIMITS.dependencies} dependencies in all; join them through fewer subtasks`,
      },
    ];
  }

  const problems: Problem[] = [];
  const report = (index: number, field: string, message: string): void =>
    void problems.push({ field: `${fieldOf(index)}.${field}`, message });
  const ids = new Set(nodes.map(({ id }) => id));
  const seen = new Set<string>();
  for (const [index, { id, depends_on }] of nodes.entries()) {
    if (seen.has(id)) report(index, 'id', `"${id}" is repeated; give each subtask its own id`);
    seen.add(id);
    for (const missing of depends_on.filter((other) => !ids.has(other))) {
      report(
        index,
        'depends_on',
        `${JSON.stringify(missing)} is an unknown subtask; add it or remove the dependency`,
      );
    }
  }

  const cycle = problems.length === 0 && findCycle(nodes);
  if (cycle) {
    const index = nodes.findIndex(({ id }) => id === cycle[0]);
    report(
      index,
      'depends_on',
      `makes a cycle (${excerpt(cycle.join(' -> '), 300)}); remove one of these dependencies`,
    );
  }
  return problems;
}

/** Checks all that a schema cannot, and reports every problem at once. */
export function checkPlan(subtasks: readonly PlannedSubtask[], roles: ReadonlyMap<string, Role>): PlanCheck {
  const checked = specsOf(subtasks, roles);
  const problems = graphProblems(
    subtasks.map(({ id, depends_on }) => ({ id, depends_on: [...new Set(depends_on)] })),
  );
  return problems.length === 0
    ? checked
    : { problems: problems.concat('problems' in checked ? checked.problems : []) };
}

export function dependantsOf(nodes: readonly Node[]): Map<string, string[]> {
  const dependants = new Map<string, string[]>(nodes.map(({ id }) => [id, []]));
  for (const { id, depends_on } of nodes) {
    for (const dependency of depends_on) dependants.get(dependency)?.push(id);
  }
  return dependants;
}

/** The ids in an order that puts dependencies first. Those on or behind a cycle are left out. */
export function dependencyOrder(nodes: readonly Node[], dependants = dependantsOf(nodes)): string[] {
  const unmet = new Map(nodes.map(({ id, depends_on }) => [id, depends_on.length]));
  const order = nodes.filter(({ depends_on }) => depends_on.length === 0).map(({ id }) => id);
  for (const id of order) {
    for (const dependant of dependants.get(id) ?? []) {
      const left = (unmet.get(dependant) ?? 0) - 1;
      unmet.set(dependant, left);
      if (left === 0) order.push(dependant);
    }
  }
  return order;
}

function findCycle(nodes: readonly Node[]): string[] | undefined {
  const ordered = new Set(dependencyOrder(nodes));
  const stuck = new Map(nodes.filter(({ id }) => !ordered.has(id)).map((node) => [node.id, node]));
  // Every stuck node depends on another, so following them must come back to one.
  const trail = new Set<string>();
  let [id] = stuck.keys();
  while (id !== undefined && !trail.has(id)) {
    trail.add(id);
    id = stuck.get(id)?.depends_on.find((dependency) => stuck.has(dependency));
  }
  if (id === undefined) return undefined;
  const ids = [...trail];
  return [...ids.slice(ids.indexOf(id)), id];
}

/** A stop may name a subtask of the plan, or one that the core may add later, such as `_package`. */
export function stopProblems(
  stops: readonly string[],
  ids: { has(id: string): boolean },
  field: string,
): Problem[] {
  const unknown = stops.find((id) => !id.startsWith('_') && !ids.has(id));
  return unknown === undefined
    ? []
    : [{ field, message: `${JSON.stringify(unknown)} is an unknown subtask; give ids from the plan` }];
}
