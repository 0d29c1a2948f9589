/**
 * A large cap on running executions is divided into pools, each with a counter and a line of its own, so that neither
 * is a hot key. A task's id picks its pool.
 */
import { derivedId } from '../hash.js';
import type { TaskRef } from '../ports/storage.js';

export interface Pool {
  readonly index: number;
  /** Its share of the cap. */
  readonly limit: number;
}

/** As many as one task may run at once. */
const FEWEST_PLACES = 1_000;
const MOST_POOLS = 64;

/** A power of two, so that a small change of the cap seldom moves tasks between pools. */
function poolCount(cap: number): number {
  return Math.min(MOST_POOLS, 2 ** Math.floor(Math.log2(Math.max(1, cap / FEWEST_PLACES))));
}

function poolAt(index: number, cap: number): Pool {
  return { index, limit: Math.floor((cap + index) / poolCount(cap)) };
}

export function poolsOf(cap: number): Pool[] {
  return Array.from({ length: poolCount(cap) }, (_, index) => poolAt(index, cap));
}

export function poolOf({ task_id }: TaskRef, cap: number): Pool {
  const count = poolCount(cap);
  return poolAt(count === 1 ? 0 : parseInt(derivedId(task_id).slice(-4), 16) % count, cap);
}
