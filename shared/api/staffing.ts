import type { Task } from '../domain/task.js';
import type { Problem } from '../errors.js';
import { staff, type Setting, type Staffed, type Unstaffed } from '../learning/staffing.js';
import type { Caller } from './route.js';

export type Staffer = Pick<Caller, 'ports' | 'project' | 'agents'> & Partial<Pick<Caller, 'models'>>;

type Terms = Pick<Setting, 'task_id' | 'learning' | 'workflow' | 'isChecked'>;

export function termsOfTask({ task_id, learning, workflow, checks }: Task): Terms {
  return { task_id, learning, workflow: workflow?.name, isChecked: checks.length > 0 };
}

export function settingFor(
  { task_id, learning, workflow, isChecked }: Terms,
  { ports, project, agents, models }: Staffer,
): Setting {
  return { project, task_id, learning, workflow, isChecked, storage: ports, agents, models };
}

/** Comes before `checkPlan` or `specsOf`. In a worker, call `staff` with `settingOf(context)`. */
export function staffSubtasks<Item extends Unstaffed>(
  subtasks: readonly Item[],
  terms: Terms,
  caller: Staffer,
): Promise<{ subtasks: Staffed<Item>[] } | { problems: Problem[] }> {
  return staff(subtasks, settingFor(terms, caller));
}
