/** Chance that follows from a name, so that a choice can be made again with the same result. */
import { derivedId } from '../../hash.js';

const DIGITS = 12;

function fractionsFrom(parts: readonly (string | number)[]): [number, number] {
  const hash = derivedId(...parts);
  const at = (start: number): number =>
    (parseInt(hash.slice(start, start + DIGITS), 16) + 0.5) / 16 ** DIGITS;
  return [at(0), at(DIGITS)];
}

/** Between 0 and 1, and never either. */
export const uniformFrom = (...parts: readonly (string | number)[]): number => fractionsFrom(parts)[0];

/** A standard normal number, by the Box-Muller transform. */
export function normalFrom(...parts: readonly (string | number)[]): number {
  const [radius, angle] = fractionsFrom(parts);
  return Math.sqrt(-2 * Math.log(radius)) * Math.cos(2 * Math.PI * angle);
}
