import { describe, expect, it } from 'vitest';
import type { FunctionName } from '../../shared/topology.js';
import { Platform, type Plant } from './world/platform.js';
import { World } from './world/world.js';

const MINUTE_MS = 60_000;

async function deploy(plant: Plant, tasks: number, paused = false): Promise<Platform> {
  const platform = new Platform(new World(1), plant);
  platform.world.calm();
  const body = {
    goal: 'Go.',
    paused,
    plan: { subtasks: [{ id: 'a', agent: 'analysis', instructions: 'Go.' }] },
  };
  for (let count = 0; count < tasks; count++)
    void platform.request('/tasks', { method: 'POST', body, key: `key-${count}` });
  await platform.world.scheduler.runFor(MINUTE_MS / 2, Infinity);
  return platform;
}

async function sweepFor(platform: Platform, minutes: number): Promise<void> {
  for (let sweeps = 0; sweeps < minutes; sweeps++) {
    void platform.sweep();
    await platform.world.scheduler.runFor(MINUTE_MS, Infinity);
  }
}

/** So many workers hang before they claim their lease, and hold their message's group. */
function hangingWorkers(count: number): Plant {
  return (wiring, functionName: FunctionName) => {
    if (functionName !== 'analysis' || count-- <= 0) return wiring;
    const { records, clock } = wiring.ports;
    const put = () => clock.sleep(60 * MINUTE_MS).then(() => false);
    return { ...wiring, ports: { ...wiring.ports, records: { ...records, put } } };
  };
}

describe('the sweeper', () => {
  it('gets a dispatch past a worker that died before its claim, in one sweep', async () => {
    const platform = await deploy(hangingWorkers(1), 1);
    expect(platform.witness.calls).toEqual([]);

    await sweepFor(platform, 1);

    expect(platform.witness.calls).not.toEqual([]);
  });

  it('sends five copies in half an hour of a dispatch that waits behind a backlog', async () => {
    const groups = new Set<string>();
    let sends = 0;
    const platform = await deploy((wiring, functionName) => {
      const send: typeof wiring.ports.queues.send = async (_, messages) => {
        for (const { group } of functionName === 'sweeper' ? messages : []) {
          groups.add(group);
          sends += 1;
        }
      };
      return { ...wiring, ports: { ...wiring.ports, queues: { send } } };
    }, 1);

    await sweepFor(platform, 30);

    expect(groups.size).toBe(5);
    // The queue forgets an id after five minutes, so a round must fall silent by then.
    expect(sends).toBe(2 + 2 + 4 + 5 + 5);
  });

  it('reaches every task in the end, when no one sweep has the time to', { timeout: 60_000 }, async () => {
    const reached = new Set<string>();
    const slowLedger: Plant = (wiring, functionName) => {
      if (functionName !== 'sweeper') return wiring;
      const { ledger, clock } = wiring.ports;
      const read: typeof ledger.read = async (task, ...rest) => {
        reached.add(task.task_id);
        await clock.sleep(MINUTE_MS);
        return ledger.read(task, ...rest);
      };
      return { ...wiring, ports: { ...wiring.ports, ledger: { ...ledger, read } } };
    };
    const platform = await deploy(slowLedger, 160, true);

    await sweepFor(platform, 1);
    expect(reached.size).toBe(64);
    await sweepFor(platform, 7);
    expect(reached.size).toBe(160);
  });
});
