import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { withKeyLayout } from '../../shared/aws/key-layout.js';
import { keys } from '../../shared/core/keys.js';
import type { Records } from '../../shared/ports/storage.js';
import { Storage } from '../simulation/world/storage.js';
import { memoryRecords } from '../support/memory-records.js';

const SEEDED = { seed: 10, numRuns: 60 };
const range = (length: number) => Array.from({ length }, (_, index) => index);

describe.each([
  ['spread', keys.tasks('acme')],
  ['copied', keys.apiKeys('acme')],
])('a %s partition', (_, partition) => {
  // Many rows of one task crowd under one key, which a query must then ask again.
  const sort = fc
    .tuple(fc.nat(60), fc.constantFrom('', '#task_a', '#task_a', '#task_b'))
    .map((parts) => parts.join(''));
  const put = fc.record({ sort, version: fc.nat(3), body: fc.nat().map(String) });
  const query = fc.record({ after: sort, descending: fc.boolean(), limit: fc.nat(40) }, { requiredKeys: [] });
  const step = fc.oneof(
    { weight: 8, arbitrary: put.map((row) => (records: Records) => records.put({ partition, ...row })) },
    sort.map((sort) => (records: Records) => records.get({ partition, sort })),
    sort.map((sort) => (records: Records) => records.delete({ partition, sort })),
    query.map((query) => (records: Records) => records.query(partition, query)),
  );

  it('answers as a plain one does', () =>
    fc.assert(
      fc.asyncProperty(fc.array(step, { minLength: 100, maxLength: 150 }), async (steps) => {
        const [plain, laidOut] = [memoryRecords(), withKeyLayout(memoryRecords())];
        for (const take of steps) expect(await take(laidOut)).toEqual(await take(plain));
      }),
      { ...SEEDED, numRuns: 20 },
    ));
});

describe('copies', () => {
  const key = keys.projectCap('acme');
  const write = (records: Records, version: number) => records.put({ ...key, version, body: `"${version}"` });
  /** Enough reads to meet every copy. */
  async function versionsSeen(records: Records) {
    const reads = range(200).map(async (index) =>
      index % 2 ? records.get(key) : (await records.query(key.partition))[0],
    );
    return [...new Set((await Promise.all(reads)).map((record) => `${record?.version} ${record?.body}`))];
  }

  it('agree after a writer has died at any point, and take the next write', async () => {
    const outcomes = new Set<string>();
    for (const survived of range(34)) {
      const storage = new Storage();
      const healthy = withKeyLayout(memoryRecords(undefined, storage));
      await write(healthy, 1);
      let puts = 0;
      const dying = memoryRecords((operation) => {
        if (operation === 'put' && ++puts > survived) throw new Error('Killed.');
      }, storage);

      await write(withKeyLayout(dying), 2).catch(() => {});

      const seen = await versionsSeen(healthy);
      expect(seen).toHaveLength(1);
      outcomes.add(seen[0]!);
      expect(await write(healthy, (await healthy.get(key))!.version + 1)).toBe(true);
    }
    expect([...outcomes]).toEqual(['1 "1"', '2 "2"']);
  });

  it('let one of two rivals win, and never show a reader an older version than it has seen', () =>
    fc.assert(
      fc.asyncProperty(fc.scheduler(), async (scheduler) => {
        const records = withKeyLayout(memoryRecords(() => scheduler.schedule(Promise.resolve())));
        const seen: number[] = [];
        async function read() {
          while (seen.length < 30) seen.push((await records.get(key))?.version ?? 0);
        }

        const [first, second] = await scheduler.waitFor(
          Promise.all([write(records, 1), write(records, 1), write(records, 2), read()]),
        );

        expect(first && second).toBe(false);
        expect(seen).toEqual(seen.toSorted());
        expect((await scheduler.waitFor(records.get(key)))?.version).toBe(2);
      }),
      SEEDED,
    ));

  it('cost no write to one who comes too late', async () => {
    const operations: string[] = [];
    const records = withKeyLayout(memoryRecords((operation) => operations.push(operation)));
    await write(records, 1);
    operations.length = 0;

    expect(await write(records, 1)).toBe(false);
    expect(operations).toEqual(['get']);
  });
});

it("keeps a task's rows of the activity index under one key", async () => {
  const touched = new Set<string>();
  const records = withKeyLayout(memoryRecords((_, partition) => touched.add(partition)));

  for (const second of range(20))
    await records.put({
      partition: keys.spans('acme', 3),
      sort: `${second}#task_0a#1`,
      version: 1,
      body: '{}',
    });

  expect([...touched]).toEqual([expect.stringMatching(/^\d@acme#spans#3$/)]);
});
