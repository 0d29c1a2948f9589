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
