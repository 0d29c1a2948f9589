import { PROBE_INSTRUCTIONS } from '../../diagnostics/diagnosis.js';
import type { SubtaskSpec } from '../../domain/plan.js';
import { ROLES } from '../../domain/roles.js';
import type { Task } from '../../domain/task.js';
import { hasCode } from '../../errors.js';
import type { Caller } from '../route.js';
import { createOnce } from './once.js';
import { newTask } from './spec.js';

/** Time for a model on a CPU to read a long prompt. */
const TIMEOUT_SECONDS = 600;

/** A subtask for each role that has a model, named after the role. Throws `no_model` if none has. */
async function probePlan({ agents, models }: Caller): Promise<SubtaskSpec[]> {
  const plan: SubtaskSpec[] = [];
  const tried = new Set<string>();
  for (const role of ROLES) {
    try {
      const model = models.resolve(await agents.get(role));
      const instructions = tried.has(model) ? PROBE_INSTRUCTIONS.brief : PROBE_INSTRUCTIONS.thorough;
      const limits = { priority: 0, max_attempts: 1, timeout_seconds: TIMEOUT_SECONDS };
      plan.push({ id: role, kind: 'probe', agent: role, role, instructions, depends_on: [], ...limits });
      tried.add(model);
    } catch (error) {
      const isLastHope = plan.length === 0 && role === ROLES.at(-1);
      if (isLastHope || !hasCode(error, 'no_model')) throw error;
    }
  }
  return plan;
}

/** An ordinary task, so that it travels the queues as work does, and its calls are charged and capped. */
export function createProbeTask(caller: Caller): Promise<Task> {
  const request = { goal: "Try each role's model, for muster doctor." };
  return createOnce({ probe: request }, caller, async (identity) =>
    newTask(request, { ...identity, learning: null }, await probePlan(caller), caller),
  );
}
