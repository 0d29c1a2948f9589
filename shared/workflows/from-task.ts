/** Writes down a finished task's plan as a workflow. */
import { stringify } from 'yaml';
import { findSubtask, lastOf, subtaskOf, type Graph } from '../domain/graph.js';
import { membersOf, outputMembersOf } from '../domain/groups.js';
import { wrongState } from '../domain/guards.js';
import { DEFAULTS } from '../domain/limits.js';
import { plannedSubtaskSchema } from '../domain/plan.js';
import { isPlanned, specOf, type Subtask } from '../domain/subtask.js';
import { isFinished, type Task } from '../domain/task.js';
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
    const other = subtaskOf(graph, id);
    const members = [...outputMembersOf(graph, other), ...lastOf(graph, membersOf(graph, other))];
    const approvals = membersOf(graph, other).filter(({ flow }) => flow?.is_approval);
    const instead =
      members.length > 0 ? [...members, ...approvals].map((member) => member.id) : other.depends_on;
    if (isSaved(other)) saved.push(id);
    else for (const earlier of instead) reached.add(earlier);
  }
  return saved;
}

/** A quote of a group becomes quotes of the members that gave its output. */
function quoteOf(graph: Graph, quoted: Subtask | undefined): string {
  if (!quoted) return '';
  if (isSaved(quoted)) return `{{ subtasks.${quoted.id}.output }}`;
  return outputMembersOf(graph, quoted)
    .map((member) => quoteOf(graph, member))
    .join('\n\n');
}

/** All but its quotes stays text, whatever it looks like. */
function stepOf(task: Task, subtask: Subtask): WrittenStep {
  const { graph } = task;
  const { id, kind, agent, routing, flow } = subtask;
  const text = fillQuotes(
    subtask.instructions,
    flow?.quotes ?? [],
    (other) => quoteOf(graph, findSubtask(graph, other)),
    escapeText,
  );
  const dependencies = savedDependencies(task, subtask);
  const depends_on = dependencies.length > 0 ? dependencies : undefined;
  if (kind === 'flow') return { id, depends_on, approval: text };
  const { instructions, ...rest } = Object.fromEntries(
    Object.entries(specOf(subtask)).filter(
      ([field, value]) => Object.hasOwn(plannedSubtaskSchema.shape, field) && value !== UNSAID[field],
    ),
  );
  const isRouted = routing !== undefined && routing.by !== 'named';
  // In a plan a cached subtask is shown the goal, and in a workflow it is not.
  const goal = subtask.cache && !task.workflow ? `The goal: ${escapeText(task.goal)}\n\n` : '';
  return {
    ...rest,
    id,
    agent: isRouted ? undefined : agent,
    skill: routing?.skill,
    depends_on,
    instructions: goal + text,
  };
}

/** Gives YAML. */
export function workflowFrom(task: Task, description: string | undefined): string {
  if (!isFinished(task)) throw wrongState(`The task is ${task.status}. Save its plan once it has finished.`);
  const saved = task.graph.subtasks.filter(isSaved);
  if (saved.length === 0) throw wrongState(`The task is ${task.status}, and has no plan to save.`);
  const parameters = { change: task.change ?? undefined, package: task.package ?? undefined };
  const workflow: WrittenWorkflow = {
    description,
    goal: escapeText(task.goal),
    ...((parameters.change ?? parameters.package) !== undefined && { parameters }),
    subtasks: saved.map((subtask) => stepOf(task, subtask)),
  };
  return `# Saved from ${task.task_id}.\n${stringify(workflow, { lineWidth: 0, aliasDuplicateObjects: false })}`;
}
