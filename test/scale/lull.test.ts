import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { Lull } from '../../local/lull.js';

const HOUR_MS = 3_600_000;
const never = new AbortController().signal;

describe('work that would hold up the server', () => {
  it('goes ahead at once if nothing is going on, and otherwise once it is quiet', async () => {
    await new Lull(HOUR_MS).wait(HOUR_MS, never);
    const lull = new Lull(30);
    const startedMs = performance.now();
    lull.noting(String)(1);

    await lull.wait(HOUR_MS, never);

    expect(performance.now() - startedMs).toBeGreaterThanOrEqual(30);
  });

  it('waits on a busy server only until its patience ends, or the server stops', async () => {
    const lull = new Lull(HOUR_MS);
    const stopping = new AbortController();
    lull.noting(String)(1);
    const patient = lull.wait(HOUR_MS, stopping.signal).then(() => 'done');

    await lull.wait(10, never);
    expect(await Promise.race([patient, sleep(10, 'waiting')])).toBe('waiting');
    stopping.abort();

    expect(await patient).toBe('done');
  });
});
