/** Plays a plan through as the scheduler would run it, if every subtask took its predicted time. */
import { dependantsOf, dependencyOrder } from '../../domain/plan.js';

export interface Job {
  readonly id: string;
  /** Only jobs of the same list. */
  readonly depends_on: string[];
  readonly seconds: number;
  readonly priority: number;
  /** It has its slot already. */
  readonly isRunning?: boolean;
}

export interface Timeline {
  readonly seconds: number;
  readonly starts: ReadonlyMap<string, number>;
  /** The longest chain of dependencies, which no number of slots can shorten. */
  readonly criticalPath: string[];
}

/** Keeps the list in order, with the item that `compare` puts first at its end. */
function insert<Item>(list: Item[], item: Item, compare: (a: Item, b: Item) => number): void {
  let low = 0;
  for (let high = list.length; low < high;) {
    const middle = (low + high) >> 1;
    if (compare(list[middle] as Item, item) > 0) low = middle + 1;
    else high = middle;
  }
  list.splice(low, 0, item);
}

interface Node extends Job {
  readonly position: number;
  next: Node[];
  unmet: number;
  remaining: number;
  endsAt: number;
}

function link(jobs: readonly Job[]): Node[] {
  const nodes = new Map<string, Node>(
    jobs.map((job, position) => [
      job.id,
      { ...job, position, next: [], unmet: job.depends_on.length, remaining: 0, endsAt: 0 },
    ]),
  );
  const dependants = dependantsOf(jobs);
  const lookUp = (ids: readonly string[] = []): Node[] => ids.flatMap((id) => nodes.get(id) ?? []);
  for (const node of lookUp(dependencyOrder(jobs, dependants).reverse())) {
    node.next = lookUp(dependants.get(node.id));
    node.remaining = node.seconds + (longest(node.next)?.remaining ?? 0);
  }
  return [...nodes.values()];
}

function longest(nodes: readonly Node[]): Node | undefined {
  return nodes.reduce<Node | undefined>(
    (best, node) => (best && best.remaining >= node.remaining ? best : node),
    undefined,
  );
}

const byUrgency = (a: Node, b: Node): number =>
  Number(b.isRunning ?? false) - Number(a.isRunning ?? false) ||
  b.priority - a.priority ||
  b.remaining - a.remaining ||
  a.position - b.position;

export function timelineOf(jobs: readonly Job[], slots: number): Timeline {
  const roots = link(jobs).filter(({ unmet }) => unmet === 0);
  const criticalPath: string[] = [];
  for (let node = longest(roots); node; node = longest(node.next)) criticalPath.push(node.id);

  const ready = roots.toSorted(byUrgency).reverse();
  const running: Node[] = [];
  const starts = new Map<string, number>();
  for (let now = 0; ;) {
    for (let node; running.length < slots && (node = ready.pop());) {
      starts.set(node.id, now);
      node.endsAt = now + node.seconds;
      insert(running, node, (a, b) => a.endsAt - b.endsAt);
    }
    const ended = running.pop();
    if (!ended) return { seconds: now, starts, criticalPath };
    now = ended.endsAt;
    for (const next of ended.next) if (--next.unmet === 0) insert(ready, next, byUrgency);
  }
}
