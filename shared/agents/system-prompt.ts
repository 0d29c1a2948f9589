/** An agent's prompt is a template. These are its variables. */
import type { AgentContext } from './context.js';
import type { Definition } from './definition.js';
import { fill, INCLUDE } from './placeholders.js';

const INPUT = 'input.';
const VARIABLES = ['agent', 'goal', 'instructions', 'task_id', 'subtask_id', 'attempt'] as const;

/** All but the templates that it may include. */
export function variablesFor({ input_schema }: Pick<Definition, 'input_schema'>): string[] {
  return [...VARIABLES, ...Object.keys(input_schema?.properties ?? {}).map((field) => INPUT + field)];
}

/** A mender is given the author's instructions, which need not fit its own schema. */
function inputOf(instructions: string, field: string): string {
  try {
    const value = new Map(Object.entries(JSON.parse(instructions) as object)).get(field) as unknown;
    return typeof value === 'string' ? value : value === undefined ? '' : JSON.stringify(value);
  } catch {
    return '';
  }
}

export function systemPrompt({
  agent,
  execution: { task, dispatch },
}: Pick<AgentContext, 'agent' | 'execution'>): string {
  const values: Record<(typeof VARIABLES)[number], string | number> = { ...dispatch, task_id: task.task_id };
  return fill(agent.prompt, (name) => {
    if (name.startsWith(INPUT)) return inputOf(dispatch.instructions, name.slice(INPUT.length));
    if (name.startsWith(INCLUDE))
      return fill(agent.includes?.get(name.slice(INCLUDE.length)) ?? '', () => '');
    return values[name as keyof typeof values];
  });
}
