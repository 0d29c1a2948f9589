import { useEffect, useState, type ReactNode } from 'react';
import { duration } from './format.js';

const relative = new Intl.RelativeTimeFormat('en', { style: 'short' });
const UNITS = [
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
] as const;

/** The time, which renders its component again this often. Null stops the clock. */
export function useNow(everyMs: number | null): number {
  const [, setTicks] = useState(0);
  useEffect(() => {
    if (everyMs === null) return undefined;
    const timer = setInterval(() => setTicks((ticks) => ticks + 1), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return Date.now();
}

/** "5 min. ago", or "in 2 hr.", with the exact time on hover. */
export function Ago({ at }: { at: string }): ReactNode {
  const ms = Date.parse(at) - useNow(30_000);
  const [unit, size] = UNITS.find(([, length]) => Math.abs(ms) >= length) ?? [];
  const soon = ms > 5_000 ? 'in under a minute' : 'just now';
  return (
    <time dateTime={at} title={new Date(at).toLocaleString()}>
      {unit ? relative.format(Math.trunc(ms / size), unit) : soon}
    </time>
  );
}

export function Clock({ at }: { at: string }): ReactNode {
  const date = new Date(at);
  return (
    <time dateTime={at} title={date.toLocaleString()}>
      {date.toLocaleTimeString([], { hourCycle: 'h23' })}
    </time>
  );
}

/** It counts on while there is no end. */
export function Elapsed({ from, to }: { from: string | null; to: string | null }): ReactNode {
  const now = useNow(from !== null && to === null ? 1_000 : null);
  return from && duration((to === null ? now : Date.parse(to)) - Date.parse(from));
}
