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

export function dollars(value: string): number {
  const amount = Number(/^\$?(\d*\.?\d+)$/.exec(value)?.[1]);
  if (amount > 0) return amount;
  throw new InvalidArgumentError('Give an amount above zero, such as 2.50.');
}

/** An empty value is most often a shell variable that was not set. */
export function text(value: string): string {
  if (value.trim() === '') throw new InvalidArgumentError('It is empty.');
  return value;
}

export function repeated(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, text(value)];
}
