/** Parsers for the values of flags. Commander names the flag and the value in front of what they throw. */
import { InvalidArgumentError } from 'commander';

export function integer(min: number, max = Number.MAX_SAFE_INTEGER): (value: string) => number {
  return (value) => {
    const number = /^-?\d+(_\d+)*$/.test(value) ? Number(value.replaceAll('_', '')) : NaN;
    if (number >= min && number <= max) return number;
    const range = max === Number.MAX_SAFE_INTEGER ? `of at least ${min}` : `from ${min} to ${max}`;
    throw new InvalidArgumentError(`Give a whole number ${range}.`);
  };
}

export const priority = integer(-1_000_000, 1_000_000);

export function dollars(value: string): number {
  const amount = Number(/^\$?((?:\d*\.)?\d+)$/.exec(value)?.[1]);
  if (amount > 0) return amount;
  throw new InvalidArgumentError('Give an amount above zero, such as 2.50.');
}

/** Commander would turn a parser's null into an empty string, so "never" stays a word. */
export function days(value: string): number | 'never' {
  if (value === 'never') return value;
  const amount = /^((?:\d*\.)?\d+)d?$/.exec(value)?.[1];
  if (amount !== undefined) return Number(amount);
  throw new InvalidArgumentError('Give a number of days, or "never".');
}

const UNIT_MS: Readonly<Record<string, number>> = { m: 60_000, h: 3_600_000, d: 86_400_000 };
const ISO_TIME = /^(\d{4}-\d\d-\d\d)(T\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d))?$/;

/** A span from now, a date in UTC, or a time with its zone. Gives an ISO time. */
export const moment = (value: string): string => timeOf(value, 1);
/** Likewise, with a span going back from now. */
export const pastMoment = (value: string): string => timeOf(value, -1);

/** As for `pastMoment`, but only the day, in UTC. */
export const date = (value: string): string => pastMoment(value).slice(0, 10);

function timeOf(value: string, direction: 1 | -1): string {
  const [, amount, unit = ''] = /^(\d{1,5})([mhd])$/.exec(value) ?? [];
  if (amount) return new Date(Date.now() + direction * Number(amount) * (UNIT_MS[unit] ?? 0)).toISOString();
  const day = ISO_TIME.exec(value)?.[1];
  // JavaScript would take the 30th of February for a day in March.
  const isReal = day && !Number.isNaN(Date.parse(value)) && new Date(day).toISOString().startsWith(day);
  if (isReal) return new Date(value).toISOString();
  throw new InvalidArgumentError('Give a span such as 90d, 12h or 30m, or a date such as 2030-01-31.');
}

/** An empty value is most often a shell variable that was not set. */
export function text(value: string): string {
  if (value.trim() === '') throw new InvalidArgumentError('It is empty.');
  return value;
}

export function repeated(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, text(value)];
}
