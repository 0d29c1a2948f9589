import { useState, type KeyboardEvent, type ReactNode } from 'react';
import type { Tone } from './badge.js';

export interface Series<Point> {
  readonly name: string;
  readonly tone: Tone;
  /** Null where there was nothing to measure. */
  readonly value: (point: Point) => number | null;
}

interface Props<Point> {
  readonly title: string;
  readonly points: readonly Point[];
  /** The figures of the whole period. */
  readonly total: Point;
  readonly series: readonly Series<Point>[];
  readonly format: (value: number) => string;
  readonly labelOf: (index: number) => string;
  /** The series stand on each other. Otherwise each is drawn in front of the one before. */
  readonly isStacked?: boolean;
}

/** The next of 2, 4, 6, 8, 10, 20 and so on, so that the scale's middle is round too. */
function roundUp(value: number): number {
  const unit = 10 ** Math.floor(Math.log10(value || 1));
  return unit * ([2, 4, 6, 8].find((step) => step * unit >= value) ?? 10);
}

/** Bars over time. Pointing at one, or stepping with the arrow keys, puts its figures in the legend. */
export function Chart<Point>({
  title,
  points,
  total,
  series,
  format,
  labelOf,
  isStacked,
}: Props<Point>): ReactNode {
  const [at, setAt] = useState<number>();
  const shown = (at === undefined ? undefined : points[at]) ?? total;
  const valuesOf = (point: Point): number[] => series.map(({ value }) => value(point) ?? 0);
  const sum = (values: number[]): number => values.reduce((a, b) => a + b, 0);
  const top = roundUp(
    Math.max(0, ...points.map(valuesOf).map((values) => (isStacked ? sum(values) : Math.max(...values)))),
  );
  const last = points.length - 1;

  function step({ key }: KeyboardEvent): void {
    const by = Number(key === 'ArrowRight') - Number(key === 'ArrowLeft');
    if (by !== 0) setAt(Math.max(0, Math.min(last, (at ?? points.length) + by)));
  }

  return (
    <section className="card chart padded stack">
      <div className="row">
        <h2 className="grow">{title}</h2>
        <span className="muted small">{at === undefined ? 'Whole period' : labelOf(at)}</span>
      </div>
      <div className="legend" aria-live={at === undefined ? 'off' : 'polite'}>
        {series.map(({ name, tone, value }) => {
          const figure = value(shown);
          return (
            <span key={name} className="key" data-tone={tone}>
              <span className="muted">{name}</span> <strong>{figure === null ? '–' : format(figure)}</strong>
            </span>
          );
        })}
      </div>
      <div
        className="plot"
        role="img"
        aria-label={`${title} over time`}
        tabIndex={0}
        onKeyDown={step}
        onBlur={() => setAt(undefined)}
        onPointerLeave={() => setAt(undefined)}
      >
        <div className="scale">
          {[top, top / 2, 0].map((value) => (
            <span key={value}>{format(value)}</span>
          ))}
        </div>
        <svg viewBox={`0 0 ${points.length} 1`} preserveAspectRatio="none">
          {points.map((point, index) => (
            <g key={index} data-shown={index === at} onPointerEnter={() => setAt(index)}>
              <rect className="slot" x={index} width={1} height={1} />
              {valuesOf(point).map((value, place, values) => {
                const height = value / top;
                const below = isStacked ? sum(values.slice(0, place)) / top : 0;
                return (
                  <rect
                    key={place}
                    data-tone={series[place]?.tone}
                    x={index + 0.12}
                    width={0.76}
                    y={1 - below - height}
                    height={height}
                  />
                );
              })}
            </g>
          ))}
        </svg>
        <div className="ticks">
          {[0, Math.round(last / 2), last].map((index, place) => (
            <span key={place}>{labelOf(index)}</span>
          ))}
        </div>
      </div>
    </section>
  );
}
