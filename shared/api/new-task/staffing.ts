import type { Agent } from '../../agents/catalog.js';
import type { SubtaskSpec } from '../../domain/plan.js';
import type { Task } from '../../domain/task.js';
import type { Setting } from '../../learning/staffing.js';
import type { Caller } from '../route.js';

type Terms = Pick<Setting, 'task_id' | 'learning' | 'workflow' | 'isChecked'>;

export function termsOfTask({ task_id, learning, workflow, checks }: Task): Terms {
  return { task_id, learning, workflow: workflow?.name, isChecked: checks.length > 0 };
}

export function settingFor(
  { task_id, learning, workflow, isChecked }: Terms,
  { ports, project, agents, models }: Pick<Caller, 'ports' | 'project' | 'agents' | 'models'>,
): Setting {
  return { project, task_id, learning, workflow, isChecked, storage: ports, agents, models };
}

/** The agents that do a plan's own work, each once. */
export function workersOf(
  subtasks: readonly SubtaskSpec[],
  { agents }: Pick<Caller, 'agents'>,
): Promise<Agent[]> {
  const names = new Set(subtasks.filter(({ kind }) => kind === 'work').map(({ agent }) => agent));
  return Promise.all([...names].map((name) => agents.get(name)));
}
