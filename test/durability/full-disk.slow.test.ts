import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it, onTestFinished, type TestContext } from 'vitest';
import { openStore } from '../../local/adapters/index.js';
import { deferred } from '../support/muster.js';
import { FILE_SIZE_LIMIT, MB, TMPFS, type Disk } from './support/disks.js';
import { aHome, aModel, chainOf, eventually, serve, subtasksCalled } from './support/serve.js';

/** Long enough for the server to have probed the disk twice. */
const TWO_PROBES_MS = 1_200;
const REMEDY =
  /^The data folder cannot be written: .+\. Nothing acknowledged is lost\. Free \d+ MB on its disk/;

/** Runs the chain a, b, c, and leaves only `freeBytes` on the disk just before the model's reply to b. */
async function fillDuringCall(disk: Disk, { skip }: TestContext, freeBytes = 0, replyToB = 'b is done') {
  skip(!disk.isAvailable, `This machine does not offer ${disk.name}.`);
  const home = aHome();
  const filled = deferred<void>();
  const model = await aModel(({ subtask }) =>
    subtask === 'b' ? filled.promise.then(() => replyToB) : `${subtask} is done`,
  );
  const server = await serve(home, model, disk.launcher(home));
  const leave = (bytes: number) => disk.leave(server.pid, home, bytes);

  const { id } = await server.client.createTask(chainOf('a', 'b', 'c'));
  await eventually(() => subtasksCalled(model).includes('b'));
  const { items: acknowledged } = await server.client.listEvents(id);
  leave(freeBytes);
  filled.resolve();
  await eventually(async () => (await server.health()).status === 503);

  async function makeRoom() {
    leave(Infinity);
    await eventually(async () => (await server.health()).ok);
  }
  return { home, model, server, id, acknowledged, leave, makeRoom };
}

describe.for([TMPFS, FILE_SIZE_LIMIT])('a server that fills $name', (disk) => {
  it('refuses work, says why once, waits for real room, and then finishes its task', async (context) => {
    const { model, server, id, acknowledged, leave, makeRoom } = await fillDuringCall(disk, context);

    const health = await server.health();
    expect(health.headers.get('content-type')).toBe('application/problem+json');
    expect(await health.json()).toMatchObject({ code: 'unavailable', detail: expect.stringMatching(REMEDY) });
    await expect(server.client.createTask(chainOf('refused'))).rejects.toMatchObject({
      status: 503,
      message: expect.stringMatching(REMEDY),
    });

    leave(2 * MB);
    await sleep(TWO_PROBES_MS);
    expect((await server.health()).status).toBe(503);
    expect(subtasksCalled(model)).toEqual(['a', 'b']);

    await makeRoom();
    const task = await server.finished(id);
    expect(task).toMatchObject({ status: 'completed', result: { output: 'c is done' }, usage: { calls: 4 } });
    expect(task.events.slice(0, acknowledged.length)).toEqual(acknowledged);
    expect(task.subtasks.map(({ retry_count }) => retry_count)).toEqual([0, 0, 0]);
    expect(subtasksCalled(model)).toEqual(['a', 'b', 'b', 'c']);
    expect((await server.client.listTasks()).items).toMatchObject([{ id }]);
    expect(server.log().filter((line) => REMEDY.test(line))).toHaveLength(1);
    expect(server.log().filter((line) => !line.startsWith('The data folder'))).toEqual([]);
  });

  it('does not keep buying a reply that is too large for the room that is left', async (context) => {
    const reply = 'x'.repeat(1.5 * MB);
    const { model, server, id, makeRoom } = await fillDuringCall(disk, context, MB, reply);

    // On a tmpfs the half-written reply takes the last of the room, so a commit may be refused before it is.
    expect(await (await server.health()).json()).toMatchObject({
      detail: expect.stringMatching(/(ENOSPC|EFBIG).* Free 18 MB|disk is full.* Free 16 MB/),
    });
    await makeRoom();

    expect(await server.finished(id)).toMatchObject({ status: 'completed' });
    expect((await server.client.getSubtask(id, 'b')).output === reply).toBe(true);
    expect(subtasksCalled(model)).toEqual(['a', 'b', 'b', 'c']);
  });
});

describe('a server that is waiting for room', () => {
  it('exits 0 on SIGTERM, and leaves its task to the next', async (context) => {
    const { home, model, server, id } = await fillDuringCall(FILE_SIZE_LIMIT, context);

    expect(await server.end('SIGTERM')).toBe(0);

    expect(await (await serve(home, model)).finished(id)).toMatchObject({ status: 'completed' });
    expect(subtasksCalled(model)).toEqual(['a', 'b', 'b', 'c']);
  });

  it('gives up if another process has taken its folder', async (context) => {
    const { home, server, leave } = await fillDuringCall(FILE_SIZE_LIMIT, context);
    const rival = openStore(join(home, 'data'));
    onTestFinished(() => rival.close());

    leave(Infinity);

    expect(await server.exited).toBe(1);
    expect(server.log().at(-1)).toContain('in use by another Muster process');
  });
});
