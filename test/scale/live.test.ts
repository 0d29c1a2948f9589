import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { hang, planned, startMuster, step } from '../support/muster.js';

describe('workers that wait for a slow model', () => {
  it('leave the store alone, and still hear of a cancel before their next look', async () => {
    const muster = await startMuster(hang);
    const { id } = await muster.post(
      '/tasks',
      planned(Array.from({ length: 10 }, (_, index) => step(`s${index}`))),
    );
    await expect.poll(() => muster.model.requests).toHaveLength(10);
    let reads = 0;
    muster.watchReads(({ sort }) => void (reads += Number(sort === 'lease')));

    await sleep(900);
    const whileWaiting = reads;
    await muster.post(`/tasks/${id}/cancel`);
    await new Promise(setImmediate);

    // A slow machine may reach one renewal.
    expect(whileWaiting).toBeLessThanOrEqual(10);
    expect(reads - whileWaiting).toBeGreaterThanOrEqual(10);
    await expect.poll(() => muster.model.requests.every(({ signal }) => signal.aborted)).toBe(true);
  });
});
