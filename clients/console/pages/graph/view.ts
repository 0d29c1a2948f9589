/** Fits a graph to the room that there is. */
import { layOut, NODE, type Linked, type Point } from './layout.js';

export interface Size {
  readonly width: number;
  readonly height: number;
}

interface Span {
  readonly start: number;
  readonly length: number;
}

export interface Layout {
  readonly places: ReadonlyMap<string, Point>;
  readonly isUpright: boolean;
  readonly x: Span;
  readonly y: Span;
  /** The zoom at which all of it is in view. */
  readonly fit: number;
}

/** The view never starts too small to read. And it cannot shrink to where thousands of nodes must be drawn. */
export const ZOOM = { least: 0.3, readable: 0.62, ample: 0.85, most: 1.5 } as const;
const MARGIN_PX = 24;

function spanOf(values: readonly number[], last: number): Span {
  const start = values.reduce((a, b) => Math.min(a, b), 0);
  return { start, length: values.reduce((a, b) => Math.max(a, b), 0) + last - start };
}

function layoutOf(nodes: readonly Linked[], isUpright: boolean, { width, height }: Size): Layout {
  const places = layOut(nodes, isUpright);
  const points = [...places.values()];
  const x = spanOf(
    points.map((point) => point.x),
    NODE.width,
  );
  const y = spanOf(
    points.map((point) => point.y),
    NODE.height,
  );
  const fit = Math.min((width - 2 * MARGIN_PX) / x.length, (height - 2 * MARGIN_PX) / y.length, 1);
  return { places, isUpright, x, y, fit };
}

/** Left to right, unless that is cramped and top to bottom is less so. */
export function bestLayout(nodes: readonly Linked[], size: Size): Layout {
  const level = layoutOf(nodes, false, size);
  if (level.fit >= ZOOM.ample) return level;
  const upright = layoutOf(nodes, true, size);
  return upright.fit > level.fit ? upright : level;
}

/** The whole graph, or if that would be too small to read, the part around `focus`. */
export function viewOf(
  { places, x, y, fit }: Layout,
  size: Size,
  focus: string | undefined,
): Point & { zoom: number } {
  const zoom = Math.max(fit, ZOOM.readable);
  const point = places.get(focus ?? '') ?? { x: 0, y: 0 };
  function offset({ start, length }: Span, centre: number, view: number): number {
    if (length * zoom <= view) return view / 2 - (start + length / 2) * zoom;
    const [atStart, atEnd] = [MARGIN_PX - start * zoom, view - MARGIN_PX - (start + length) * zoom];
    return Math.min(atStart, Math.max(atEnd, view / 2 - centre * zoom));
  }
  return {
    x: offset(x, point.x + NODE.width / 2, size.width),
    y: offset(y, point.y + NODE.height / 2, size.height),
    zoom,
  };
}
