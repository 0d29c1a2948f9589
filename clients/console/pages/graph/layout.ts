/** Places a graph in columns, in time that grows with its size. General layout libraries take seconds for 1,000 nodes. */
export interface Linked {
  readonly id: string;
  /** What comes before it. */
  readonly after: readonly string[];
}

export interface Point {
  readonly x: number;
  readonly y: number;
}

export const NODE = { width: 196, height: 58 } as const;
const STEP = { along: 244, across: 76, upright: { along: 94, across: 214 } } as const;
/** A wider rank is folded into several, so that a fan-out is a block and not a line too long to see. */
const MIN_FOLD = 12;

/** Groups the nodes by the length of the longest path to each. */
function ranksOf(nodes: readonly Linked[]): Linked[][] {
  const next = new Map<string, Linked[]>(nodes.map(({ id }) => [id, []]));
  const unmet = new Map<Linked, number>();
  for (const node of nodes) unmet.set(node, node.after.filter((id) => next.get(id)?.push(node)).length);

  const ranks: Linked[][] = [];
  for (let rank = nodes.filter((node) => unmet.get(node) === 0); rank.length > 0;) {
    ranks.push(rank);
    rank = rank
      .flatMap(({ id }) => next.get(id) ?? [])
      .filter((node) => unmet.set(node, (unmet.get(node) ?? 0) - 1).get(node) === 0);
  }
  return ranks;
}

/** The top left corner of each node. Work runs left to right, or if `isUpright`, top to bottom. */
export function layOut(nodes: readonly Linked[], isUpright: boolean): Map<string, Point> {
  const { along, across } = isUpright ? STEP.upright : STEP;
  const lanes = new Map<string, number>();
  const places = new Map<string, Point>();
  let column = 0;
  for (const rank of ranksOf(nodes)) {
    // Each goes near the mean of what it follows, which keeps most lines from crossing.
    const ordered = rank
      .map(({ id, after }) => ({
        id,
        pull: after.reduce((sum, one) => sum + (lanes.get(one) ?? 0), 0) / (after.length || 1),
      }))
      .sort((a, b) => a.pull - b.pull);
    const height = Math.min(rank.length, Math.max(MIN_FOLD, Math.ceil(Math.sqrt(rank.length * 2))));
    for (const [index, { id }] of ordered.entries()) {
      const lane = (index % height) - (height - 1) / 2;
      const [x, y] = [(column + Math.floor(index / height)) * along, lane * across];
      lanes.set(id, lane);
      places.set(id, isUpright ? { x: y, y: x } : { x, y });
    }
    column += Math.ceil(rank.length / height);
  }
  return places;
}
