import type { Execution } from '../../sdk/index.js';
import { describeUsage, indent } from './format.js';

const section = (title: string, text: string): string[] =>
  text ? [`[${title}]`, indent(text)] : [`[${title}]`];

export function describeStep(step: Execution['steps'][number]): string[] {
  switch (step.type) {
    case 'prompt':
      return [...section('system', step.system), ...section('prompt', step.text)];
    case 'model_call': {
      const { model, finish, usage, duration_ms, text, tool_calls } = step;
      return [
        ...section(
          `${model}: ${step.cached ? 'cached' : finish}, ${describeUsage(usage)}, ${Math.round(duration_ms)} ms`,
          text,
        ),
        ...tool_calls.flatMap((call) => section(`call ${call.name}`, call.arguments)),
      ];
    }
    default:
      return section(step.type.replace('_', ' '), step.text);
  }
}

export const headingOf = ({ id, subtask_id }: Execution): string => `== ${subtask_id} (${id})`;

export function describeExecution(execution: Execution): string {
  return [headingOf(execution), ...execution.steps.flatMap(describeStep)].join('\n');
}
