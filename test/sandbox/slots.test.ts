import { setImmediate as settle } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { Slots, slotsForMachine } from '../../shared/sandbox/slots.js';

it('hands a freed slot to the next job that still wants it', async () => {
  const slots = new Slots(1);
  const never = new AbortController().signal;
  const impatient = new AbortController();
  const started: string[] = [];
  let fail = (): void => {};

  const first = slots.use(
    never,
    () => new Promise((_, reject) => (fail = () => reject(new Error('failed')))),
  );
  const second = slots.use(impatient.signal, async () => started.push('second'));
  const third = slots.use(never, async () => started.push('third'));
  impatient.abort(new Error('cancelled'));
  await expect(second).rejects.toThrow('cancelled');
  await settle();
  expect(started).toEqual([]);

  fail();

  await expect(first).rejects.toThrow('failed');
  await third;
  expect(started).toEqual(['third']);
});

it('runs one check at a time where memory is short', () => {
  expect(slotsForMachine(Number.MAX_SAFE_INTEGER)).toBe(1);
});
