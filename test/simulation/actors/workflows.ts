/** Turns a random plan into a workflow. Its rules hang on the last digit of an earlier step's reply. */
import type { WorkflowRequest } from '../../../shared/api/schemas/workflow.js';
import type { PlannedSubtask } from '../../../shared/domain/plan.js';
import type { Random } from '../world/random.js';

export const LOW = /reply \d*[0-4]\./;

const isLow = (id: string): string => `subtasks.${id}.output.matches(r"${LOW.source}")`;

export function randomWorkflow(random: Random, plan: readonly PlannedSubtask[]): WorkflowRequest {
  const [first, ...others] = plan;
  const steps = others.map((step): WorkflowRequest['subtasks'][number] => {
    const { id, depends_on, priority, ...work } = step;
    const items = `${isLow(first!.id)} ? ["a"] : ["a", "b"]`;
    const instructions = `Do {{ item }} after {{ subtasks.${first!.id}.output }}`;
    return random.pick([
      { ...step, when: isLow(first!.id) },
      { ...step, when: `!${isLow(first!.id)}` },
      { ...step, for_each: items, instructions },
      {
        ...step,
        repeat: { max: 2, until: isLow(id), on_exhausted: random.pick(['fail', 'continue'] as const) },
      },
      { id, depends_on, approval: 'Go on?', on_reject: random.pick(['fail', 'continue'] as const) },
      {
        ...{ id, depends_on, priority, for_each: items },
        subtasks: [
          { ...work, id: 'try', repeat: { max: 2, until: isLow('try'), on_exhausted: 'continue' as const } },
          { ...work, id: 'then', when: isLow('try'), instructions },
        ],
      },
    ]);
  });
  return { subtasks: [first!, ...steps] };
}
