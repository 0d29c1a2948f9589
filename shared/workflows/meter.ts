/** Bounds what an expression may build. A few words of CEL can double a list until the process dies, well within a second. */
import type { ASTNode } from '@marcbachmann/cel-js';
import { WORKFLOW_LIMITS } from './schema.js';

type Evaluate = (...parts: unknown[]) => unknown;

/** Every other kind of node gives a number, a truth or a value that is already there. */
const BUILDERS: readonly ASTNode['op'][] = ['+', 'call', 'rcall', 'list', 'map'];

const isNode = (value: unknown): value is ASTNode =>
  typeof value === 'object' && value !== null && 'op' in value;

export const childrenOf = (node: ASTNode): ASTNode[] => ([node.args].flat(3) as unknown[]).filter(isNode);

export function requireRoom(size: number): void {
  const { expressionSize: limit } = WORKFLOW_LIMITS;
  if (size > limit) throw new Error(`it builds more than ${limit} characters and items; simplify it`);
}

/** Counts all that the nodes of one parsed expression build, each time they build it. */
export function meter(root: ASTNode): void {
  let size = 0;

  function count(value: unknown): void {
    const isFlat = typeof value === 'string' || value instanceof Uint8Array;
    requireRoom((size += isFlat ? value.length : 1));
    if (isFlat || typeof value !== 'object' || value === null) return;
    for (const inner of value instanceof Map ? value.values() : Object.values(value)) count(inner);
  }

  // The library has no hook for this. On its first run a node sets its own `evaluate` anew, and calls that.
  function watch(node: ASTNode): void {
    childrenOf(node).forEach(watch);
    if (!BUILDERS.includes(node.op)) return;
    let evaluate = Reflect.get(node, 'evaluate') as Evaluate;
    const counting: Evaluate = (...parts) => {
      const called = evaluate;
      const value = called.apply(node, parts);
      if (called === evaluate) count(value);
      return value;
    };
    Object.defineProperty(node, 'evaluate', {
      get: () => counting,
      set: (next: Evaluate) => (evaluate = next),
    });
  }

  watch(root);
}
