import { spawn, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { DatabaseSync } from '@photostructure/sqlite';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { DATA_FILE, DATA_FILE_VERSION, openDataFile } from '../../local/adapters/data-file.js';
import { Database } from '../../local/adapters/database.js';
import { openStore } from '../../local/adapters/index.js';
import { createLedger } from '../../local/adapters/ledger.js';
import { aDataDir, anEntry, aStore, range, TASK } from './support/fixtures.js';

const OWNER = ['--import', 'tsx', 'test/adapters/support/store-owner.ts'];

describe('the data folder', () => {
  it('has one owner, and after SIGKILL has no stale lock and every flushed write', async () => {
    const dataDir = aDataDir();
    const owner = spawn(process.execPath, [...OWNER, dataDir, '500000'], {
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    onTestFinished(() => void owner.kill('SIGKILL'));
    let acknowledged = 0;
    createInterface(owner.stdout).on('line', (line) => ({ acknowledged } = JSON.parse(line)));
    await vi.waitUntil(() => acknowledged >= 100, { timeout: 50_000 });

    expect(() => openStore(dataDir)).toThrow(/^The data folder .* is in use by another Muster process\. .*$/);
    owner.kill('SIGKILL');
    await once(owner, 'close');

    const store = aStore(dataDir);
    expect((await store.ledger.read(TASK, 0)).length).toBeGreaterThanOrEqual(acknowledged);
    expect((await store.blobs.get('default/large'))?.length).toBe(500_000);
  });

  it('keeps no copy of erased entries in the pages that they once shared with others, though it restarts first', async () => {
    const dataDir = aDataDir();
    const store = aStore(dataDir);
    const tasks = range(8).map((number) => ({ ...TASK, task_id: `task_${number}` }));
    for (const seq of range(100).map((index) => index + 1)) {
      for (const [place, task] of tasks.entries()) {
        const body = (place > 0 ? 'erased ' : 'kept ').repeat(5 + ((seq * seq * 7 + place * 13) % 61));
        await store.ledger.append({ ...task, seq, body });
      }
    }

    for (const task of tasks.slice(1)) await store.ledger.trim(task, 100);
    await store.close();
    aStore(dataDir).scrub();

    const file = readFileSync(join(dataDir, DATA_FILE));
    expect([file.includes('kept'), file.includes('erased')]).toEqual([true, false]);
  });

  it('acknowledges nothing that a failed commit lost, and opens again', async () => {
    const dataDir = aDataDir();

    const limited = ['-c', 'ulimit -f 1000 && exec "$@"', 'sh', process.execPath, ...OWNER, dataDir];
    const lines = spawnSync('sh', limited, { encoding: 'utf8' }).stdout.trim().split('\n');
    const [last, afterwards] = lines.slice(-2).map((line) => JSON.parse(line));

    expect(afterwards).toEqual({
      failed: expect.stringContaining('cannot be written'),
      read: 'unavailable',
      flush: 'unavailable',
    });
    expect(await aStore(dataDir).ledger.read(TASK, 0)).toHaveLength(last.acknowledged);
  });

  it("rejects a waiting flush when another caller's write loses the transaction", async () => {
    const dataDir = aDataDir();
    const file = openDataFile(dataDir);
    file.connection.exec('PRAGMA max_page_count = 20');
    const database = new Database(file);
    await createLedger(database).append(anEntry(1));
    const flushing = database.flush();

    expect(() => database.write('INSERT INTO blob_parts VALUES (1, ?)', new Uint8Array(1e6))).toThrow(/full/);

    await expect(flushing).rejects.toBe(await database.failed);
    expect(await aStore(dataDir).ledger.read(TASK, 0)).toEqual([]);
  });

  it('makes one commit for all who flush in the same turn', async () => {
    const database = new Database(openDataFile(aDataDir()));
    onTestFinished(() => database.close());
    const ledger = createLedger(database);
    const onCommit = vi.fn();
    database.watchCommits(onCommit);
    onCommit.mockClear();

    await Promise.all(
      range(100).map((index) => ledger.append(anEntry(index + 1)).then(() => database.flush())),
    );

    expect(onCommit).toHaveBeenCalledOnce();
  });

  it('keeps unflushed writes on closing, and refuses work afterwards', async () => {
    const dataDir = aDataDir();
    const store = aStore(dataDir);
    await store.ledger.append(anEntry(1));

    await store.close();

    await expect(store.ledger.append(anEntry(2))).rejects.toMatchObject({ code: 'unavailable' });
    expect(await aStore(dataDir).ledger.read(TASK, 0)).toEqual([anEntry(1)]);
  });

  it('wastes little room on blobs of any size, and gives each back exactly', async () => {
    const dataDir = aDataDir();
    const store = aStore(dataDir);
    const blobs = range(400).map((index) => randomBytes(index === 0 ? 0 : 2_000 + index * 5));
    for (const [index, bytes] of blobs.entries()) await store.blobs.put(`default/${index}`, bytes);
    await store.close();

    expect(statSync(join(dataDir, DATA_FILE)).size).toBeLessThan(1.2 * Buffer.concat(blobs).length);
    const reopened = aStore(dataDir);
    for (const [index, bytes] of blobs.entries())
      expect(bytes.equals((await reopened.blobs.get(`default/${index}`))!)).toBe(true);
  });

  it('holds 500 steps of 4 KB, with their commits, in under 3 MB', async () => {
    const dataDir = aDataDir();
    const store = aStore(dataDir);
    for (const step of range(500)) {
      const body = JSON.stringify('x'.repeat(4096));
      await store.records.put({ partition: `default/task/journal/${step}`, sort: '1', version: 1, body });
      await store.ledger.append(anEntry(step + 1, JSON.stringify('x'.repeat(600))));
      if (step % 10 === 0) await store.flush();
    }

    await store.close();

    const sizes = readdirSync(dataDir).map((name) => statSync(join(dataDir, name)).size);
    expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(3_000_000);
  });

  it('is private to its user', () => {
    const dataDir = aDataDir();

    aStore(dataDir);

    const modes = ['.', DATA_FILE, `${DATA_FILE}-wal`].map(
      (name) => statSync(join(dataDir, name)).mode & 0o777,
    );
    expect(modes).toEqual([0o700, 0o600, 0o600]);
  });

  it('is refused when a newer Muster wrote it', async () => {
    const dataDir = aDataDir();
    await aStore(dataDir).close();
    const connection = new DatabaseSync(join(dataDir, DATA_FILE));
    connection.exec(`PRAGMA user_version = ${DATA_FILE_VERSION + 1}`);
    connection.close();

    expect(() => openStore(dataDir)).toThrow(expect.objectContaining({ code: 'unreadable_data' }));
  });

  it('is refused when its file is not a database', () => {
    const dataDir = aDataDir();
    mkdirSync(dataDir);
    writeFileSync(join(dataDir, DATA_FILE), 'notes '.repeat(1000));

    expect(() => openStore(dataDir)).toThrow(expect.objectContaining({ code: 'unreadable_data' }));
  });
});
