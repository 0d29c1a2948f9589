import { spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gunzipSync, gzipSync } from 'node:zlib';
import { pack, type Header } from 'tar-stream';
import { describe, expect, it, onTestFinished } from 'vitest';
import { MusterClient, type TaskRequest } from '../../clients/sdk/index.js';
import { MAX_INLINE_BYTES } from '../../local/adapters/blobs.js';
import { openStore } from '../../local/adapters/index.js';
import { backUp } from '../../local/backup/back-up.js';
import { blobEntry } from '../../local/backup/format.js';
import { restore } from '../../local/backup/restore.js';
import { verifyPackage } from '../../shared/packages/verify.js';
import { aUser } from '../clients/user.js';
import { APPROVE, hang, planned, step } from '../support/muster.js';
import { aHome, eventually } from './support/serve.js';

const modeOf = (path: string) => fs.statSync(path).mode & 0o777;

/** An open data folder with large blobs, and places for its backup and its copy. */
async function aFolder(keys: string[], bytes = MAX_INLINE_BYTES + 1) {
  const home = aHome();
  const [dataDir, file, copy] = [join(home, 'data'), join(home, 'backup.tar.gz'), join(home, 'copy')];
  const store = openStore(dataDir);
  onTestFinished(() => store.close());
  for (const key of keys) await store.blobs.put(key, randomBytes(bytes));
  await store.flush();
  const scratch = () => fs.readdirSync(home).filter((name) => name.includes('partial'));
  return { home, dataDir, file, copy, store, scratch };
}

function anArchive(version: number, ...entries: (Partial<Header> & { name: string })[]) {
  const tar = pack();
  tar.entry({ name: 'muster-backup.json' }, JSON.stringify({ version, created_at: new Date() }));
  for (const entry of entries) tar.entry(entry, entry.type ? '' : 'bytes');
  tar.finalize();
  return buffer(tar as AsyncIterable<Buffer>).then(gzipSync);
}

describe('a backup taken under load', () => {
  it('restores elsewhere with every acknowledged task whole, and the unfinished ones go on', async () => {
    const long = randomBytes(MAX_INLINE_BYTES * 1.5).toString('base64');
    let isRestored = false;
    const user = await aUser((request) => {
      if (request.subtask === 'stuck' && !isRestored) return hang(request);
      return request.agent === 'reviewer' ? APPROVE : request.subtask === 'long' ? long : 'Text.';
    });
    const clientOf = (url: string, folder: string) =>
      new MusterClient({ url, apiKey: user.read(`${folder}/admin-key`).toString().trim() });
    const client = clientOf((await user.serve(['--data', 'old'])).url, 'old');
    const acknowledged: string[] = [];
    async function start(...subtasks: object[]) {
      const { id } = await client.createTask(
        planned(subtasks, { parameters: { package: true } }) as TaskRequest,
      );
      acknowledged.push(id);
      return id;
    }
    async function finished(on: MusterClient, id: string) {
      for await (const event of on.watchTask(id)) void event;
      return on.getTask(id);
    }
    await finished(client, await start(step('long')));
    await start(step('a'), step('stuck', ['a']));
    let isLoaded = true;
    const load = (async () => {
      while (isLoaded) await finished(client, await start(step('a'), step('b', ['a'])));
    })();
    await eventually(() => acknowledged.length > 4);

    const shared = await client.setTaskContext(acknowledged[0]!, 'k', { value: 'Kept.' });
    const promised = [...acknowledged];
    const backup = await user.muster(['backup', 'b.tar.gz', '--data', 'old']);
    isLoaded = false;
    const [inUse, restored] = await Promise.all([
      user.muster(['restore', 'b.tar.gz', '--data', 'old']),
      user.muster(['restore', 'b.tar.gz', '--data', 'new/data']),
      load,
    ]);
    isRestored = true;
    const copy = clientOf((await user.serve(['--data', 'new/data'])).url, 'old');

    expect([backup, restored]).toMatchObject([{ code: 0 }, { code: 0 }]);
    expect(inUse).toMatchObject({ code: 1, stderr: expect.stringContaining('is in use by the server') });
    expect(acknowledged.length, 'The server must write during the backup').toBeGreaterThan(promised.length);
    expect(['b.tar.gz', 'new/data'].map((path) => modeOf(join(user.cwd, path)))).toEqual([0o600, 0o700]);
    for (const id of promised) {
      expect((await finished(copy, id)).status).toBe('completed');
      expect(await verifyPackage(await copy.downloadPackage(id))).toMatchObject({ ok: true });
    }
    expect((await copy.getSubtask(promised[0]!, 'long')).output).toBe(long);
    expect(await copy.getTaskContext(promised[0]!, 'k')).toEqual(shared);
  });
});

describe('backing up', () => {
  it('takes a new snapshot when blobs are collected while it copies', async () => {
    const { home, dataDir, file, copy, store, scratch } = await aFolder(
      ['x/a', 'x/b', 'x/c', 'x/d'],
      4_000_000,
    );

    const backingUp = backUp({ dataDir, file });
    await eventually(() => scratch().some((name) => fs.existsSync(join(home, name, 'muster.db'))));
    await store.blobs.collect({ prefix: 'x/', beforeMs: Infinity, isUsed: (key) => key === 'x/b' });

    expect((await backingUp).lost_blobs).toEqual([]);
    expect((await restore({ dataDir: copy, file })).lost_blobs).toEqual([]);
    expect(fs.readdirSync(join(copy, 'blobs')).map((name) => `blobs/${name}`)).toEqual([blobEntry('x/b')]);
  });

  it('saves the rest of a closed folder that has lost a file, and names the blob', async () => {
    const { dataDir, file, copy, store } = await aFolder(['kept', 'lost']);
    await store.close();
    fs.rmSync(join(dataDir, blobEntry('lost')));

    expect((await backUp({ dataDir, file })).lost_blobs).toEqual(['lost']);
    expect((await restore({ dataDir: copy, file })).lost_blobs).toEqual(['lost']);
    expect(fs.existsSync(join(copy, blobEntry('kept')))).toBe(true);
  });

  it('leaves an earlier file alone when it is interrupted, and never writes into the folder', async () => {
    const { dataDir, file, scratch } = await aFolder(['a']);
    fs.writeFileSync(file, 'earlier');

    await expect(backUp({ dataDir, file, signal: AbortSignal.abort(130) })).rejects.toBe(130);
    await expect(backUp({ dataDir, file: join(dataDir, 'muster.db') })).rejects.toThrow('inside the data');

    expect([fs.readFileSync(file, 'utf8'), scratch()]).toEqual(['earlier', []]);
  });
});

describe('restoring', () => {
  const flipped = (bytes: Buffer) => bytes.map((byte, index) => (index === 5_000 ? byte ^ 1 : byte));

  it.each<[string, (good: Buffer) => Uint8Array | Promise<Uint8Array>, RegExp]>([
    ['is empty', () => Buffer.alloc(0), /cut short/],
    ['is cut in half', (good) => good.subarray(0, good.length / 2), /cut short/],
    ['lacks its last byte', (good) => good.subarray(0, -1), /cut short/],
    ['was changed and compressed again', (good) => gzipSync(flipped(gunzipSync(good))), /checksum does not/],
    ['has no checksum', () => anArchive(1, { name: 'muster.db' }), /ends before its checksum/],
    ['is newer', () => anArchive(2), /version 2.*Upgrade Muster/],
    ['climbs out', () => anArchive(1, { name: 'blobs/../../../escaped' }), /stray entry/],
    [
      'holds a link',
      () => anArchive(1, { name: 'admin-key', type: 'symlink', linkname: '..' }),
      /stray entry/,
    ],
  ])('refuses a backup that %s, and leaves nothing', async (_, spoil, message) => {
    const { home, dataDir, file, copy } = await aFolder(['a']);
    await backUp({ dataDir, file });
    fs.writeFileSync(file, await spoil(fs.readFileSync(file)));

    await expect(restore({ dataDir: copy, file })).rejects.toThrow(message);

    expect(fs.readdirSync(home).sort()).toEqual(['backup.tar.gz', 'data']);
  });

  it('refuses a folder with data, takes an empty one, and clears what a killed restore left', async () => {
    const { home, dataDir, file, copy, scratch } = await aFolder([]);
    await backUp({ dataDir, file });
    fs.mkdirSync(copy);
    fs.mkdirSync(join(home, `.copy.partial-${spawnSync('true').pid}-abc123`));

    await expect(restore({ dataDir, file })).rejects.toThrow('in use or holds data');
    await restore({ dataDir: copy, file });

    expect([fs.readdirSync(copy).sort(), scratch()]).toEqual([['blobs', 'muster.db'], []]);
  });
});
