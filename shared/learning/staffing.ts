/** Readies subtasks for the ledger: gives an agent to each that names a skill, and a predicted duration to all. */
import { canWrite } from '../agents/can-write.js';
import type { AgentCatalog } from '../agents/catalog.js';
import type { AgentContext } from '../agents/context.js';
import type { LearningTerms } from '../domain/learning.js';
import type { SubtaskSpec } from '../domain/plan.js';
import { skillKey, type Prediction, type Staffing } from '../domain/staffing.js';
import { MusterError, type Problem } from '../errors.js';
import type { Models } from '../ports/models.js';
import type { TaskRef } from '../ports/storage.js';
import { readControls } from './history/controls.js';
import { noHistory, readHistory, type History, type Storage } from './history/history.js';
import { gateOf, type Work } from './history/predictor.js';
import { seriesOf, wordingOf } from './history/run.js';
import type { Choice } from './skills/choose.js';
import { Router, unknownSkill } from './skills/router.js';

export interface Unstaffed {
  readonly id: string;
  readonly agent?: string | undefined;
  readonly skill?: string | undefined;
  readonly instructions: string;
  readonly cache?: boolean | undefined;
  readonly depends_on?: readonly string[] | undefined;
  /** The workflow's step, if that is not its id. */
  readonly step?: string | undefined;
}

export type Staffed<Item> = Item & Staffing & { readonly agent: string };

export interface Setting extends TaskRef {
  readonly storage: Storage;
  readonly agents: AgentCatalog;
  readonly learning: Pick<LearningTerms, 'exploration'> | null;
  /** Without it, each agent is taken to run on the model that it last did. */
  readonly models?: Pick<Models, 'resolve'> | undefined;
  readonly workflow?: string | null | undefined;
  /** Whether the gate will run even if no file is written. */
  readonly isChecked?: boolean | undefined;
  /** For an edit: the plan that it is made to. */
  readonly current?: readonly SubtaskSpec[] | undefined;
}

export function settingOf({ execution: { task, dispatch }, storage, agents }: AgentContext): Setting {
  return { ...task, storage, agents, learning: dispatch.learning, isChecked: dispatch.checks.length > 0 };
}

/** While learning is off nothing is read, but for the pins if a skill is to be routed. */
export async function historyFor(
  { storage, project, learning }: Setting,
  isRouting: boolean,
): Promise<History> {
  if (learning) return readHistory(storage, project);
  return noHistory(isRouting ? (await readControls(storage.records, project)).controls : undefined);
}

export const namesSkill = ({ skill }: Unstaffed): boolean => skill !== undefined;

/** A subtask that is sent again unchanged keeps its agent. */
function choiceMade(spec: SubtaskSpec | undefined, skill: string, instructions: string): Choice | undefined {
  const isSame = spec?.routing?.skill === skillKey(skill) && spec.instructions === instructions;
  return isSame && spec.routing ? { agent: spec.agent, routing: spec.routing } : undefined;
}

export async function assignAgents<Item extends Unstaffed>(
  items: readonly Item[],
  history: History,
  { agents, learning, task_id, current = [] }: Setting,
): Promise<{ subtasks: Staffed<Item>[] } | { problems: Problem[] }> {
  const router = new Router(items.some(namesSkill) ? await agents.list() : [], history, learning);
  const earlier = new Map(current.map((spec) => [spec.id, spec]));
  const subtasks: Staffed<Item>[] = [];
  const problems: Problem[] = [];
  for (const [index, item] of items.entries()) {
    const { id, agent, skill, instructions } = item;
    const report = (field: string, message: string): void =>
      void problems.push({ field: `subtasks[${index}].${field}`, message });
    const able = router.bySkill.get(skillKey(skill ?? ''));
    if (skill === undefined) {
      if (agent === undefined) report('agent', 'is missing; name an agent, or a skill');
      else subtasks.push({ ...item, agent });
    } else if (agent === undefined || !able) {
      // Trying another agent would only miss the cache.
      const choice =
        choiceMade(earlier.get(id), skill, instructions) ??
        (await router.route(skill, instructions, item.cache ? null : `${task_id} ${id}`, agents));
      if (choice) subtasks.push({ ...item, ...choice });
      else report('skill', unknownSkill(skill, router.bySkill.keys()));
    } else if (able.some(({ name }) => name === agent)) {
      const routing = { skill: skillKey(skill), by: 'named', reason: `The plan names ${agent}.` } as const;
      subtasks.push({ ...item, agent, routing });
    } else
      report(
        'skill',
        `is not among the skills of ${JSON.stringify(agent)}; give only the agent, or only the skill`,
      );
  }
  return problems.length > 0 ? { problems } : { subtasks };
}

/** A plan as the predictor sees it. */
export interface Workload {
  readonly series: string;
  readonly workOf: (subtask: Staffed<Unstaffed>) => Work;
  readonly modelOf: (agent: string) => string | null;
  /** Undefined if the gate is not expected to run. */
  readonly gate: Work | undefined;
}

export async function workloadOf(
  subtasks: readonly Staffed<Unstaffed>[],
  { runs }: History,
  { agents, models, workflow, isChecked = false, current = [] }: Setting,
): Promise<Workload> {
  const roles = await agents.roles();
  const names = [...new Set(subtasks.map(({ agent }) => agent))].filter((name) => roles.has(name));
  const team = await Promise.all(names.map((name) => agents.get(name)));
  const modelNames = new Map(
    team.map((agent) => [agent.name, agent.runner === undefined ? modelFor(agent, models) : null]),
  );
  const modelOf = (agent: string): string | null => modelNames.get(agent) ?? null;
  const series = seriesOf(workflow, [...new Set([...current, ...subtasks].map(({ id }) => id))]);
  const latest = runs.findLast((run) => run.series === series && run.status === 'completed');
  const isGated = isChecked || (team.some(canWrite) && latest?.gate !== null);
  return {
    series,
    modelOf,
    workOf: ({ id, step = id, agent, instructions }) => ({
      series,
      step,
      agent,
      model: modelOf(agent),
      wording: wordingOf(instructions),
    }),
    gate: isGated ? gateOf(series) : undefined,
  };
}

/** Null where none is set up. Starting the task says so, with the remedy. */
export function modelFor(agent: Parameters<Models['resolve']>[0], models: Setting['models']): string | null {
  try {
    return models?.resolve(agent) ?? null;
  } catch (error) {
    if (error instanceof MusterError && error.code === 'no_model') return null;
    throw error;
  }
}

/** Problems are those of skills and missing agents. The rest is left to `checkPlan`. */
export async function staff<Item extends Unstaffed>(
  items: readonly Item[],
  setting: Setting,
): Promise<{ subtasks: Staffed<Item>[] } | { problems: Problem[] }> {
  const history = await historyFor(setting, items.some(namesSkill));
  const assigned = await assignAgents(items, history, setting);
  const { predictor } = history;
  if ('problems' in assigned || predictor.isEmpty) return assigned;

  const { workOf, gate } = await workloadOf(assigned.subtasks, history, setting);
  const afterwards = gate && { gate_seconds: predictor.predict(gate).seconds };
  const subtasks = assigned.subtasks.map((subtask, index) => ({
    ...subtask,
    predicted: {
      seconds: predictor.predict(workOf(subtask)).seconds,
      ...(index === items.length - 1 && afterwards),
    },
  }));
  return { subtasks };
}

/** The predictions for a workflow's groups, by id. One that has never run has none. */
export async function predictGroups(
  groups: readonly Pick<Unstaffed, 'id' | 'step'>[],
  setting: Setting,
): Promise<Map<string, Prediction>> {
  const { predictor } = groups.length > 0 ? await historyFor(setting, false) : noHistory();
  return new Map(
    groups.flatMap(({ id, step = id }) => {
      const seconds = predictor.predictGroup(seriesOf(setting.workflow, []), step);
      return seconds === undefined ? [] : [[id, { seconds }] as const];
    }),
  );
}
