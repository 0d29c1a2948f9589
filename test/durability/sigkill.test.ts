import { describe, expect, it } from 'vitest';
import { auditRepeats } from '../../bench/kill/audit.js';
import type { Purchase } from '../../bench/kill/provider.js';
import { runTrial } from '../../bench/kill/trial.js';

describe('a server that is killed three times under load', () => {
  it('loses nothing, uses up no attempt, and repeats only calls that were in flight', async () => {
    const { faults, tasks, callsRepeated } = await runTrial({ kills: 3, seed: 1 });

    expect(faults).toEqual([]);
    expect(tasks).toBeGreaterThanOrEqual(6);
    expect(callsRepeated, 'The kills must catch work under way').toBeGreaterThan(0);
  }, 120_000);
});

describe('the audit of repeated calls', () => {
  const call = { mark: '', task: 'task', subtask: 'a', turn: 0, quotes: [] };
  const aPurchase = (life: number, ...shownBy: number[]): Purchase => ({
    ...call,
    life,
    shownBy: new Set(shownBy),
  });

  it('objects when a reply that had been shown is bought again', () => {
    const faults = auditRepeats([aPurchase(0, 0), aPurchase(1)], 1);

    expect(faults).toEqual([expect.stringContaining('its reply had been stored')]);
  });

  it('objects to a repeat that no kill explains', () => {
    const faults = auditRepeats([aPurchase(0), aPurchase(0)], 1);

    expect(faults).toEqual([expect.stringContaining('no kill caught it in flight')]);
  });
});
