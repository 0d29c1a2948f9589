import { inputProblems } from '../agents/contract.js';
import { checkPlan, graphProblems, type PlanCheck, type PlannedSubtask } from '../domain/plan.js';
import { staff, type Setting } from './staffing.js';

/** All that comes between a written plan and the ledger. An edit, which is only part of a plan, brings its own `check`. */
export async function preparePlan(
  subtasks: readonly PlannedSubtask[],
  setting: Setting,
  check = checkPlan,
): Promise<PlanCheck> {
  const { agents } = setting;
  const staffed = await staff(subtasks, setting);
  if ('problems' in staffed) {
    const nodes = subtasks.map(({ id, depends_on }) => ({ id, depends_on: [...new Set(depends_on)] }));
    return { problems: staffed.problems.concat(check === checkPlan ? graphProblems(nodes) : []) };
  }
  const checked = check(staffed.subtasks, await agents.roles());
  if ('problems' in checked) return checked;
  const problems = await inputProblems(checked.specs, agents);
  return problems.length > 0 ? { problems } : checked;
}
