/** Subtasks that a running agent makes: to hand over work, or to have a question answered. */
import type { Decision } from './decision.js';
import { subtaskOf, unusedId, type Graph } from './graph.js';
import { DEFAULTS, LIMITS } from './limits.js';
import type { Origin, SubtaskSpec } from './plan.js';
import { answered, type Errand } from './requests.js';
import { isOpen, openExecution, type Subtask } from './subtask.js';

export interface Child extends Pick<SubtaskSpec, 'agent' | 'role' | 'instructions' | 'routing'> {
  readonly kind: 'delegate' | 'consult';
  readonly origin: Omit<Origin, 'parent'>;
}

/** The subtask, its parent, and so on up to the one that the plan or the core made. */
export function lineageOf(graph: Graph, subtask: Subtask): Subtask[] {
  const lineage = [subtask];
  for (const { origin } of lineage) if (origin) lineage.push(subtaskOf(graph, origin.parent));
  return lineage;
}

function limitReached(graph: Graph, parent: Subtask, children: readonly Subtask[]): string | undefined {
  if (lineageOf(graph, parent).length > LIMITS.delegationDepth)
    return `Work can be handed down only ${LIMITS.delegationDepth} times.`;
  const attemptBegan = openExecution(parent)?.queued_at ?? '';
  const own = children.filter(
    ({ origin, created_at }) => origin?.parent === parent.id && created_at >= attemptBegan,
  );
  if (own.length >= LIMITS.children) return `A subtask can have only ${LIMITS.children} children.`;
  if (children.length >= LIMITS.childrenOfTask)
    return `A task can have only ${LIMITS.childrenOfTask} subtasks that agents made.`;
  return undefined;
}

/** Adds the child, and returns what its parent now waits for. */
export function spawn(decision: Decision, parent: Subtask, child: Child, until: string | null): Errand {
  const { graph, stepping } = decision.task;
  const children = graph.subtasks.filter(({ origin }) => origin);
  const limit = limitReached(
    graph,
    parent,
    children.filter(({ retired }) => !retired),
  );
  if (limit) return answered('refused', `${limit} Do this yourself.`);

  const id = unusedId(graph, `_${child.kind}-${children.length + 1}`);
  decision.record({
    type: 'subtask.delegated',
    subtask_id: parent.id,
    child: {
      ...child,
      id,
      origin: { ...child.origin, parent: parent.id },
      depends_on: [],
      priority: parent.priority,
      max_attempts: DEFAULTS.maxAttempts,
      timeout_seconds: null,
    },
  });
  // A stepped subtask runs to its end, which it cannot do without its children.
  if (stepping.includes(parent.id)) decision.record({ type: 'task.stepped', subtask_id: id });
  return { state: 'child', subtask_id: id, until };
}

/** What a child has for its parent, once it has ended. */
export function resultOf(child: Subtask): Errand | undefined {
  if (isOpen(child)) return undefined;
  const { id, kind, status, output, workspace, handoff, last_error } = child;
  if (status === 'completed')
    return answered('done', output ?? '', {
      from: id,
      ...(kind === 'delegate' && { workspace, ...(handoff && { handoff }) }),
    });
  const ending = status === 'failed' ? 'failed' : `was ${status}`;
  return answered('refused', `Subtask "${id}" ${ending}: ${last_error ?? ''}`, { from: id });
}
