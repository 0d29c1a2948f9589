/** Which of a step's fields go together. */
import type { Fault } from '../definitions/document.js';
import { quoted, suggest } from '../definitions/suggest.js';
import { plannedSubtaskSchema } from '../domain/plan.js';
import type { WrittenStep } from './schema.js';

type Field = keyof WrittenStep;

const BODIES: readonly Field[] = ['instructions', 'approval', 'workflow', 'subtasks'];
const COMMON_FIELDS = ['id', 'depends_on', 'priority'];
const AGENT_FIELDS = Object.keys(plannedSubtaskSchema.shape).filter(
  (field) => !COMMON_FIELDS.includes(field),
);

/** Each of these means nothing without the other. */
const NEEDS: Readonly<Partial<Record<string, Field>>> = {
  ...Object.fromEntries(AGENT_FIELDS.map((field) => [field, 'instructions'])),
  max_items: 'for_each',
  on_reject: 'approval',
  inputs: 'workflow',
  output: 'subtasks',
};

/** Paths are within the step. */
export function shapeFaults(step: WrittenStep): Fault[] {
  const atKey = (field: string, message: string): Fault => ({ path: [field], isAtKey: true, message });
  const [body, ...others] = BODIES.filter((field) => step[field] !== undefined);
  if (body === undefined)
    return [
      { path: [], message: 'has nothing to do; give it instructions, an approval, a workflow or subtasks' },
    ];

  const faults = others.map((field) => atKey(field, `cannot be given with ${body}; make two steps of them`));
  for (const field of Object.keys(step)) {
    const needed = NEEDS[field];
    if (needed && step[needed] === undefined)
      faults.push(atKey(field, `is only for a step with ${needed}; remove it`));
  }
  if (body === 'instructions' && (step.agent ?? step.skill) === undefined)
    faults.push({ path: ['agent'], message: 'is missing; name an agent, such as analysis, or a skill' });
  const [multiplier, second] = (['for_each', 'repeat'] as const).filter((field) => step[field] !== undefined);
  if (multiplier && (second ?? body === 'approval'))
    faults.push(atKey(multiplier, `cannot be given with ${second ?? body}; put that in the step's subtasks`));
  const inner = step.subtasks?.map(({ id }) => id);
  if (inner && step.output !== undefined && !inner.includes(step.output))
    faults.push({
      path: ['output'],
      message: `${quoted(step.output)} is not one of its subtasks; ${suggest(step.output, inner)}`,
    });
  return faults;
}
