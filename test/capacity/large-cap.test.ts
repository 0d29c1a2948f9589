import { describe, expect, it } from 'vitest';
import { countRequest } from '../../shared/access/rate-limit.js';
import { keys } from '../../shared/core/keys.js';
import { writeProjectBudget } from '../../shared/core/project-budget.js';
import type { Execution } from '../../shared/execution/execution.js';
import { ProjectAccount } from '../../shared/execution/budget/project-account.js';
import { systemClock } from '../../shared/ports/clock.js';
import { memoryRecords } from '../support/memory-records.js';

const LARGE = 2_000_000;
const tokens = (count: number) => ({ tokens: count, nano_usd: 0 });
const clock = { ...systemClock, now: () => Date.parse('2030-01-06T00:00:00Z') };

async function aProject(maxTokens: number, before?: Parameters<typeof memoryRecords>[0]) {
  const records = memoryRecords(before);
  const warnings: unknown[] = [];
  let executions = 0;
  const setCap = (max_tokens: number) =>
    writeProjectBudget(records, 'acme', { max_tokens, max_usd: null, period: 'month' }, clock.now());
  function reserve(count: number, execution_id = `exec_${executions++}`) {
    const execution = {
      task: { project: 'acme', task_id: 'task_1' },
      dispatch: { execution_id, budget: { revision: 1 } },
      deferrals: 0,
      report: async (report: unknown) => void warnings.push(report),
    };
    return new ProjectAccount({ records, clock }, execution as unknown as Execution).reserve(tokens(count));
  }
  /** Says whether the call was allowed. */
  async function call(reserved: number, spent = reserved, executionId?: string) {
    const booking = await reserve(reserved, executionId);
    if ('settle' in booking) await booking.settle(tokens(spent));
    return 'settle' in booking;
  }
  const calls = async (count: number, reserved: number, spent?: number) =>
    (await Promise.all(Array.from({ length: count }, () => call(reserved, spent)))).filter(Boolean).length;
  await setCap(maxTokens);
  return { setCap, reserve, call, calls, warnings };
}

describe("a project's large cap", () => {
  it('is drawn on with few writes to its counter', async () => {
    let writes = 0;
    const project = await aProject(LARGE, (operation, partition) => {
      if (operation === 'add' && partition === 'acme#budget') writes += 1;
    });

    for (let made = 0; made < 1_000; made++) await project.call(10, 7);

    expect(writes).toBeLessThan(50);
  });

  it('can be spent to its last token, and no further', async () => {
    const project = await aProject(LARGE);
    await project.calls(300, 10, 7);

    expect(await project.call(LARGE - 2_100 + 1)).toBe(false);
    expect(await project.call(LARGE - 2_100 - 1_000)).toBe(true);
    expect(await project.calls(150, 10)).toBeLessThanOrEqual(100);
    while (await project.call(10));

    const { refusal } = (await project.reserve(10)) as any;
    expect(refusal.outcome(tokens(10))).toMatchObject({ kind: 'starved', project: { spent: tokens(LARGE) } });
    expect(project.warnings).toHaveLength(1);
  });

  it('binds at once when it is lowered, and what was bought ahead is not lost', async () => {
    const project = await aProject(LARGE);
    await project.calls(100, 10);
    await project.call(LARGE - 100_000);

    await project.setCap(LARGE - 100_000 + 1_030);

    let allowed = 0;
    while (await project.call(10)) allowed += 1;
    expect(allowed).toBe(3);
  });

  it('waits for calls that are still open, and then has their refunds', async () => {
    const project = await aProject(LARGE);
    const open = (await project.reserve(10)) as any;
    await project.call(LARGE - 10);

    const { refusal } = (await project.reserve(5)) as any;
    await open.settle(tokens(4));

    expect(refusal.outcome(tokens(5)).kind).toBe('deferred');
    expect([await project.call(6), await project.call(1)]).toEqual([true, false]);
  });

  it('gives no false warning when many calls buy a block together', async () => {
    const project = await aProject(LARGE);

    for (let wave = 0; wave < 400; wave++)
      await Promise.all(Array.from({ length: 8 }, () => project.call(10, 10, 'exec_1')));

    expect(project.warnings).toEqual([]);
  });

  it('counts what is spent once when many calls are refused together', async () => {
    const project = await aProject(LARGE);
    await project.calls(100, 10, 5);

    const bookings = await Promise.all(Array.from({ length: 20 }, () => project.reserve(LARGE)));

    const spent = bookings.map(({ refusal }: any) => refusal.outcome(tokens(2 * LARGE)).project.spent.tokens);
    expect(Math.max(...spent)).toBe(500);
  });

  it('is never passed, whichever write fails', async () => {
    for (let failing = 1; failing <= 30; failing++) {
      let adds = 0;
      const project = await aProject(LARGE, (operation) => {
        if (operation === 'add' && ++adds === failing) throw new Error('Killed.');
      });
      let spent = 0;

      for (const size of [10, 10, 10, LARGE - 100, ...Array(12).fill(10)]) {
        const booking = await project.reserve(size).catch(() => undefined);
        if (!booking || !('settle' in booking)) continue;
        spent += size;
        await booking.settle(tokens(size)).catch(() => {});
      }

      expect(spent).toBeLessThanOrEqual(LARGE);
    }
  });
});

it('shares a high rate limit between buckets, and still holds to it', async () => {
  const buckets = new Set<string>();
  const ports = { records: memoryRecords((_, partition) => buckets.add(partition)), clock };
  let allowed = 0;

  for (let request = 0; request < 17_000; request++)
    await countRequest(ports, keys.rateLimit('acme', 'all'), 16_000, 'It').then(
      () => (allowed += 1),
      () => {},
    );

  expect(allowed).toBe(16_000);
  expect(buckets.size).toBe(2);
});
