import { MusterError } from '../errors.js';
import { dependantsOf, dependencyOrder } from './plan.js';
import { isActive, isDone, isPlanned, isWaiting, type Subtask } from './subtask.js';

/**
 * A task's subtasks, with the indexes that let one decision avoid a walk over the whole plan.
 * All but `subtasks` is derived, and numbers are positions in `subtasks`.
 */
export interface Graph {
  /** In plan order. */
  readonly subtasks: readonly Subtask[];
  readonly positions: ReadonlyMap<string, number>;
  readonly dependants: ReadonlyMap<string, readonly string[]>;
  /** The longest path from each to the end, in predicted seconds. A subtask with no prediction counts as one. */
  readonly pathLengths: readonly number[];
  /** How many of each subtask's dependencies have yet to complete. */
  readonly unmet: readonly number[];
  /** Pending subtasks whose dependencies are done, in the order in which they should run. */
  readonly ready: readonly number[];
  /** Subtasks with requests that are still open. */
  readonly waiting: readonly number[];
  readonly activeCount: number;
}

function at<Item>(items: readonly Item[], position: number | undefined): Item {
  const item = items[position ?? -1];
  if (item === undefined)
    throw new MusterError('unreadable_data', 'The ledger names a subtask that its plan lacks.');
  return item;
}

export function findSubtask(graph: Graph, id: string): Subtask | undefined {
  return graph.subtasks[graph.positions.get(id) ?? -1];
}

export function subtaskOf(graph: Graph, id: string): Subtask {
  return at(graph.subtasks, graph.positions.get(id));
}

export function* readySubtasks(graph: Graph): Generator<Subtask> {
  for (const position of graph.ready) yield at(graph.subtasks, position);
}

export function waitingSubtasks(graph: Graph): Subtask[] {
  return graph.waiting.map((position) => at(graph.subtasks, position));
}

/** `base`, with a number after it if a subtask has that id. */
export function unusedId({ positions }: Graph, base: string): string {
  let id = base;
  for (let count = 2; positions.has(id); count++) id = `${base}-${count}`;
  return id;
}

/** By priority, then by longest remaining path, then in plan order. Those passed over come last. */
function byUrgency({ subtasks, pathLengths }: Pick<Graph, 'subtasks' | 'pathLengths'>) {
  return (a: number, b: number): number =>
    Number(at(subtasks, a).passed_over) - Number(at(subtasks, b).passed_over) ||
    at(subtasks, b).priority - at(subtasks, a).priority ||
    at(pathLengths, b) - at(pathLengths, a) ||
    a - b;
}

/** Thousands may be ready, so a few arrivals are put in their places by bisection. */
function merged(
  ready: readonly number[],
  arrivals: readonly number[],
  order: (a: number, b: number) => number,
): number[] {
  const all = [...ready];
  for (const arrival of arrivals.toSorted(order)) {
    let [low, high] = [0, all.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (order(at(all, middle), arrival) < 0) low = middle + 1;
      else high = middle;
    }
    all.splice(low, 0, arrival);
  }
  return all;
}

export function buildGraph(subtasks: readonly Subtask[]): Graph {
  const positions = new Map(subtasks.map(({ id }, position) => [id, position]));
  const dependants = dependantsOf(subtasks);
  const lengths = new Map<string, number>();
  // A group's prediction stands in for its members only until it has some.
  const expanded = new Set(subtasks.flatMap(({ member, predicted }) => (predicted && member?.group) ?? []));
  for (const id of dependencyOrder(subtasks, dependants).reverse()) {
    const onward = (dependants.get(id) ?? []).reduce((max, next) => Math.max(max, lengths.get(next) ?? 0), 0);
    const own = expanded.has(id) ? 0 : (at(subtasks, positions.get(id)).predicted?.seconds ?? 1);
    lengths.set(id, onward + own);
  }
  for (const { id, origin } of subtasks) if (origin) lengths.set(id, lengths.get(origin.parent) ?? 1);
  const pathLengths = subtasks.map(({ id }) => lengths.get(id) ?? 1);
  const unmet = subtasks.map(
    ({ depends_on }) => depends_on.filter((id) => !isDone(at(subtasks, positions.get(id)))).length,
  );
  const ready = subtasks
    .flatMap(({ status }, position) => (status === 'pending' && unmet[position] === 0 ? [position] : []))
    .sort(byUrgency({ subtasks, pathLengths }));
  return {
    subtasks,
    positions,
    dependants,
    pathLengths,
    unmet,
    ready,
    waiting: subtasks.flatMap((subtask, position) => (isWaiting(subtask) ? [position] : [])),
    activeCount: subtasks.filter(isActive).length,
  };
}

/** Adds a pending subtask that depends on none, without a walk over the plan. It is as urgent as its parent. */
export function appendChild(graph: Graph, child: Subtask): Graph {
  const position = graph.subtasks.length;
  const subtasks = [...graph.subtasks, child];
  const pathLengths = [
    ...graph.pathLengths,
    at(graph.pathLengths, graph.positions.get(child.origin?.parent ?? '')),
  ];
  return {
    ...graph,
    subtasks,
    pathLengths,
    positions: new Map(graph.positions).set(child.id, position),
    dependants: new Map(graph.dependants).set(child.id, []),
    unmet: [...graph.unmet, 0],
    ready: merged(graph.ready, [position], byUrgency({ subtasks, pathLengths })),
  };
}

/** Changes one subtask, though not its dependencies, and brings the indexes up to date. */
export function updateSubtask(graph: Graph, id: string, change: Partial<Subtask>): Graph {
  const position = graph.positions.get(id) ?? -1;
  const before = at(graph.subtasks, position);
  const after = { ...before, ...change };
  const subtasks = graph.subtasks.with(position, after);

  const arrivals = after.status === 'pending' && graph.unmet[position] === 0 ? [position] : [];
  let { unmet, ready, waiting } = graph;
  if (isDone(after) && !isDone(before)) {
    const lowered = [...unmet];
    for (const dependant of graph.dependants.get(id) ?? []) {
      const next = graph.positions.get(dependant) ?? -1;
      lowered[next] = at(lowered, next) - 1;
      if (lowered[next] === 0 && at(subtasks, next).status === 'pending') arrivals.push(next);
    }
    unmet = lowered;
  }
  if (before.status === 'pending' && graph.unmet[position] === 0)
    ready = ready.toSpliced(ready.indexOf(position), 1);
  if (arrivals.length > 0)
    ready = merged(ready, arrivals, byUrgency({ subtasks, pathLengths: graph.pathLengths }));

  if (isWaiting(before) !== isWaiting(after))
    waiting = isWaiting(after)
      ? [...waiting, position].sort((a, b) => a - b)
      : waiting.filter((other) => other !== position);

  const activeCount = graph.activeCount + Number(isActive(after)) - Number(isActive(before));
  return { ...graph, subtasks, unmet, ready, waiting, activeCount };
}

/** Changes many subtasks in one pass. */
export function updateSubtasks(
  graph: Graph,
  ids: readonly string[],
  change: (subtask: Subtask) => Partial<Subtask>,
): Graph {
  const chosen = new Set(ids);
  return buildGraph(
    graph.subtasks.map((subtask) => (chosen.has(subtask.id) ? { ...subtask, ...change(subtask) } : subtask)),
  );
}

/** Every subtask that depends on one of these, directly or through subtasks that pass the test. */
export function descendantsOf(
  graph: Graph,
  ids: readonly string[],
  test: (subtask: Subtask) => boolean,
): Set<string> {
  const found = new Set<string>();
  const frontier = [...ids];
  for (const id of frontier) {
    for (const dependant of graph.dependants.get(id) ?? []) {
      if (found.has(dependant) || !test(subtaskOf(graph, dependant))) continue;
      found.add(dependant);
      frontier.push(dependant);
    }
  }
  return found;
}

/** A step that was skipped, or that only asks for approval, hands on what it was given. */
const isTransparent = ({ bypassed, flow }: Subtask): boolean => (bypassed ?? flow?.is_approval) === true;

/** The subtasks whose outputs and files reach one that depends on these. */
export function sourcesOf(graph: Graph, ids: readonly string[]): Subtask[] {
  const reached = new Set(ids);
  const sources: Subtask[] = [];
  for (const id of reached) {
    const subtask = subtaskOf(graph, id);
    if (!subtask.bypassed) sources.push(subtask);
    if (isTransparent(subtask)) for (const earlier of subtask.depends_on) reached.add(earlier);
  }
  return sources;
}

/** Those of the subtasks that made something, and on which no other of them built. */
export function lastOf(graph: Graph, subtasks: readonly Subtask[]): Subtask[] {
  const makers = subtasks.filter((subtask) => !isTransparent(subtask));
  const used = new Set(
    sourcesOf(
      graph,
      makers.flatMap(({ depends_on }) => depends_on),
    ),
  );
  return makers.filter((subtask) => !used.has(subtask));
}

/** The plan's last subtasks, in plan order. Their outputs are the task's. */
export function finalSubtasks(graph: Graph): Subtask[] {
  return lastOf(graph, graph.subtasks.filter(isPlanned));
}

/** The steps that the core may put before a plan's subtasks. They are the first in the graph. */
export function openingStep({ subtasks }: Graph, kind: 'baseline' | 'plan'): Subtask | undefined {
  return subtasks.slice(0, 2).find((subtask) => subtask.kind === kind);
}
