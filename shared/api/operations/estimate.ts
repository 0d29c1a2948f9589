/** What a plan should take in time and money, before any of it runs. */
import { DEFAULTS } from '../../domain/limits.js';
import { invalidInput } from '../../errors.js';
import { PRIOR, type Forecast } from '../../learning/history/predictor.js';
import { suggestionsFor } from '../../learning/history/suggestions.js';
import { timelineOf } from '../../learning/history/timeline.js';
import { readLearning } from '../../learning/settings.js';
import {
  assignAgents,
  historyFor,
  modelFor,
  namesSkill,
  workloadOf,
  type Unstaffed,
} from '../../learning/staffing.js';
import { settingFor } from '../new-task/staffing.js';
import type { Caller } from '../route.js';
import type { Estimate } from '../schemas/history.js';

export interface PlanToEstimate {
  /** They must make a graph with no cycle and no unknown dependency. */
  readonly subtasks: readonly (Unstaffed & {
    readonly priority?: number | undefined;
    /** It only holds its place in the graph, as a workflow's skipped and control steps do. */
    readonly is_free?: boolean;
  })[];
  readonly max_parallel?: number | undefined;
  readonly workflow?: string | undefined;
  readonly checked?: boolean | undefined;
}

type Figures = NonNullable<Estimate['gate']>;

const FREE: Figures = { seconds: 0, tokens: 0, cost_usd: 0, basis: 'prior', samples: 0 };

const tidy = (value: number): number => Number(value.toPrecision(6));

function groundsOf(parts: readonly Figures[], isLearning: boolean): Pick<Estimate, 'basis' | 'rests_on'> {
  const count = (basis: Figures['basis']): number => parts.filter((part) => part.basis === basis).length;
  if (count('prior') === parts.length) {
    const guess = `${PRIOR.seconds} s, ${PRIOR.input_tokens} tokens in and ${PRIOR.output_tokens} out`;
    const why = isLearning ? 'There is no history yet' : 'Learning is off';
    return { basis: 'prior', rests_on: `${why}, so each part is assumed to take ${guess}.` };
  }
  const sources = {
    step: 'earlier runs of the same step',
    agent: "the agent's other work",
    project: "other agents' work",
  };
  const clauses = (['step', 'agent', 'project'] as const).flatMap((basis) => {
    const samples = parts
      .filter((part) => part.basis === basis)
      .map((part) => part.samples)
      .sort((a, b) => a - b);
    const [least, most] = [samples[0], samples.at(-1)];
    const n = least === most ? `${least ?? 0}` : `${least ?? 0} to ${most ?? 0}`;
    return samples.length > 0 ? [`${samples.length} on ${sources[basis]} (n = ${n})`] : [];
  });
  return {
    basis: count('project') === 0 ? 'history' : 'mixed',
    rests_on: `Of ${parts.length} ${parts.length === 1 ? 'part' : 'parts'}: ${clauses.join(', ')}.`,
  };
}

/** A skill goes to the agent that leads its record, since an estimate does not explore. It stores nothing. */
export async function estimatePlan(
  { subtasks: items, max_parallel = DEFAULTS.maxParallel, workflow, checked }: PlanToEstimate,
  caller: Pick<Caller, 'ports' | 'project' | 'agents' | 'models'>,
): Promise<Estimate> {
  const { ports, project, agents, models } = caller;
  const { enabled } = await readLearning(ports.records, project);
  const learning = enabled ? { exploration: false } : null;
  const setting = settingFor({ task_id: '', learning, workflow, isChecked: checked }, caller);
  const history = await historyFor(setting, items.some(namesSkill));
  const assigned = await assignAgents(items, history, setting);
  if ('problems' in assigned) throw invalidInput(assigned.problems);
  const workload = await workloadOf(
    assigned.subtasks.filter(({ is_free }) => !is_free),
    history,
    setting,
  );

  async function price(
    { usd_per_token, seconds, basis, samples, ...counts }: Forecast,
    model: string | null,
  ): Promise<Figures> {
    const tokens = counts.input_tokens + counts.output_tokens;
    const listed = model === null ? undefined : await models.costUsd(model, counts);
    const cost = listed ?? (usd_per_token === null ? null : usd_per_token * tokens);
    return { seconds, tokens, cost_usd: cost && tidy(cost), basis, samples };
  }

  const parts = await Promise.all(
    assigned.subtasks.map(async (subtask) => {
      const { id, agent, routing = null, priority = 0 } = subtask;
      const figures = subtask.is_free
        ? FREE
        : await price(history.predictor.predict(workload.workOf(subtask)), workload.modelOf(agent));
      return { id, agent, routing, priority, depends_on: [...new Set(subtask.depends_on)], ...figures };
    }),
  );
  const gate = workload.gate
    ? await price(history.predictor.predict(workload.gate), modelFor(await agents.get('reviewer'), models))
    : null;
  const paid = parts.filter((_, index) => !items[index]?.is_free);
  const all = gate ? [...paid, gate] : paid;
  const { seconds, starts, criticalPath } = timelineOf(parts, max_parallel);
  const isPriced = all.every(({ cost_usd }) => cost_usd !== null);
  return {
    seconds: tidy(seconds + (gate?.seconds ?? 0)),
    tokens: all.reduce((sum, { tokens }) => sum + tokens, 0),
    cost_usd: isPriced ? tidy(all.reduce((sum, { cost_usd }) => sum + (cost_usd ?? 0), 0)) : null,
    critical_path: criticalPath,
    ...groundsOf(all, enabled),
    gate,
    subtasks: parts.map(({ priority, depends_on, ...part }) => ({
      ...part,
      starts_at_seconds: tidy(starts.get(part.id) ?? 0),
    })),
    suggestions: suggestionsFor(parts, max_parallel, workload.series, history),
  };
}
