/** Amounts, as the command line and the console both write them. */

export const number = (amount: number): string => amount.toLocaleString('en-US');

export function count(amount: number, noun: string): string {
  return `${number(amount)} ${noun}${amount === 1 ? '' : 's'}`;
}

/** A call may cost a fraction of a cent, so an amount under a dollar has up to four decimals. */
export function dollars(amount: number): string {
  return `$${amount.toFixed(amount > 0 && amount < 1 ? 4 : 2).replace(/(\.\d\d)00$/, '$1')}`;
}

export function describeBytes(bytes: number): string {
  if (bytes < 1024) return count(bytes, 'byte');
  const [amount, unit] = bytes < 2 ** 20 ? [bytes / 2 ** 10, 'KiB'] : [bytes / 2 ** 20, 'MiB'];
  return `${Number(amount.toFixed(1))} ${unit}`;
}
