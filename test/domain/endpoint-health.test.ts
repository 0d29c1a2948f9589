import { describe, expect, it } from 'vitest';
import {
  afterFault,
  afterProbeBegins,
  afterSuccess,
  HEALTHY,
  isWaitedOut,
  MAX_OUTAGE_MS,
  slotsOf,
  type Health,
} from '../../shared/execution/endpoints/health.js';
import { ModelError, type ModelErrorOptions } from '../../shared/ports/models.js';

const fault = (health: Health, options: Partial<ModelErrorOptions>, nowMs = 0, startedMs = nowMs) =>
  afterFault(
    health,
    new ModelError('Broke', { fault: 'transient', rejected: true, ...options }),
    startedMs,
    nowMs,
  );
const WORKED = afterSuccess(HEALTHY, 0);
const LIMITED = { fault: 'rate_limited' } as const;

describe('the breaker', () => {
  it('opens for an endpoint that cannot be reached only if it worked lately', () => {
    const unreachable = { symptom: 'unreachable' } as const;

    expect(
      [fault(HEALTHY, unreachable), fault(WORKED, unreachable), fault(WORKED, unreachable, 3_600_000)].map(
        ({ outage }) => outage !== null,
      ),
    ).toEqual([false, true, false]);
  });

  it('stays shut for any number of plain faults, and shuts again at a success', () => {
    const afterMany = [1, 2, 3, 4, 5].reduce((health) => fault(health, {}), WORKED);

    expect(isWaitedOut(afterMany, 0)).toBe(false);
    expect(isWaitedOut(afterSuccess(fault(WORKED, { symptom: 'unavailable' }), 1), 1)).toBe(false);
  });

  it('stops excusing faults once an outage has lasted its limit', () => {
    let health = fault(HEALTHY, { symptom: 'unavailable' });
    let nowMs = 0;

    while (isWaitedOut(health, nowMs))
      health = afterProbeBegins(health, health.outage!, (nowMs = health.outage!.probe_ms));

    expect(nowMs - MAX_OUTAGE_MS).toBeGreaterThanOrEqual(0);
    expect(nowMs - MAX_OUTAGE_MS).toBeLessThan(5_000);
  });
});

describe('the limit on calls at once', () => {
  it('halves once for each wave of refusals, and recovers with time', () => {
    const first = fault(HEALTHY, LIMITED, 100);
    const sameWave = fault(first, LIMITED, 110, 90);
    const second = fault(sameWave, LIMITED, 200);

    expect([
      slotsOf(sameWave, 110),
      slotsOf(second, 200),
      slotsOf(second, 5_200),
      slotsOf(second, 60_000),
    ]).toEqual([8, 4, 8, Infinity]);
  });
});
