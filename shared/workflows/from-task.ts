/** Writes down a finished task's plan as a workflow. */
import { stringify } from 'yaml';
import type { Contents } from '../core/contents.js';
import { findSubtask } from '../domain/graph.js';
import { wrongState } from '../domain/guards.js';
import { DEFAULTS } from '../domain/limits.js';
import { plannedSubtaskSchema } from '../domain/plan.js';
import { isPlanned, specOf, type Subtask } from '../domain/subtask.js';
import { isFinished, type Task } from '../domain/task.js';
import { readResults } from './results.js';
import type { WrittenStep, WrittenWorkflow } from './schema.js';
import { escapeText, fillQuotes } from './text.js';

const UNSAID: Readonly<Record<string, unknown>> = {
  priority: 0,
  max_attempts: DEFAULTS.maxAttempts,
  timeout_seconds: null,
};

/** A workflow's task is saved as it ran: with the members of its groups in their place, and without what was skipped. */
const isSaved = (subtask: Subtask): boolean =>
  isPlanned(subtask) && !subtask.bypassed && (subtask.kind === 'work' || subtask.flow?.is_approval === true);

function savedDependencies({ graph }: Task, subtask: Subtask): string[] {
  const saved: string[] = [];
  const reached = new Set(subtask.depends_on);
  for (const id of reached) {
    const other = findSubtask(graph, id);
    if (other && isSaved(other)) saved.push(id);
    else for (const earlier of other?.depends_on ?? []) reached.add(earlier);
  }
  return saved;
}

/** A quote of a step that is saved stays a quote. All else stays text, whatever it looks like. */
async function textOf({ graph }: Task, { instructions, flow }: Subtask, contents: Contents): Promise<string> {
  const quoted = (flow?.quotes ?? []).flatMap(({ subtask_id }) => findSubtask(graph, subtask_id) ?? []);
  const gone = quoted
    .filter((other) => !isSaved(other))
    .map(({ id, output }) => ({ id, output: output ?? '' }));
  const outputs = new Map(
    (await readResults(gone, contents)).map(({ id, output }) => [id, escapeText(output)]),
  );
  const outputOf = (id: string): string =>
    outputs.get(id) ?? (quoted.some((other) => other.id === id) ? `{{ subtasks.${id}.output }}` : '');
  return fillQuotes(instructions, flow?.quotes ?? [], outputOf, escapeText);
}

async function stepOf(task: Task, subtask: Subtask, contents: Contents): Promise<WrittenStep> {
  const { id, kind, agent, routing } = subtask;
  const text = await textOf(task, subtask, contents);
  const dependencies = savedDependencies(task, subtask);
  const depends_on = dependencies.length > 0 ? dependencies : undefined;
  if (kind === 'flow') return { id, depends_on, approval: text };
  const { instructions, ...rest } = Object.fromEntries(
    Object.entries(specOf(subtask)).filter(
      ([field, value]) => Object.hasOwn(plannedSubtaskSchema.shape, field) && value !== UNSAID[field],
    ),
  );
  const isRouted = routing !== undefined && routing.by !== 'named';
  return {
    ...rest,
    id,
    agent: isRouted ? undefined : agent,
    skill: routing?.skill,
    depends_on,
    instructions: text,
  };
}

/** Resolves to YAML. */
export async function workflowFrom(
  task: Task,
  description: string | undefined,
  contents: Contents,
): Promise<string> {
  if (!isFinished(task)) throw wrongState(`The task is ${task.status}. Save its plan once it has finished.`);
  const saved = task.graph.subtasks.filter(isSaved);
  if (saved.length === 0) throw wrongState(`The task is ${task.status}, and has no plan to save.`);
  const parameters = { change: task.change ?? undefined, package: task.package ?? undefined };
  const workflow: WrittenWorkflow = {
    description,
    goal: escapeText(task.goal),
    ...((parameters.change ?? parameters.package) !== undefined && { parameters }),
    subtasks: await Promise.all(saved.map((subtask) => stepOf(task, subtask, contents))),
  };
  return `# Saved from ${task.task_id}.\n${stringify(workflow, { lineWidth: 0, aliasDuplicateObjects: false })}`;
}
