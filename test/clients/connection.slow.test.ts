import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { hang, startMuster, step } from '../support/muster.js';
import { aUser, eventually, listen } from './user.js';

const modeOf = (path: string) => statSync(path).mode & 0o777;

describe('muster serve', () => {
  it('starts with no model, keeps its port and folder to itself, and stops cleanly', async () => {
    const user = await aUser();
    const server = await user.serve();
    const keyFile = join(user.home, '.muster/data/admin-key');

    const [samePort, sameFolder, run] = await Promise.all([
      user.muster(['serve', '--port', new URL(server.url).port, '--data', 'other']),
      user.muster(['serve', '--port', '0']),
      user.muster(['run', 'Go']),
    ]);
    const { code, stdout, stderr } = await server.stop('SIGTERM');

    expect(samePort).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^error: Port \d+ .*in use.*\n$/),
    });
    expect(sameFolder).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^error: The data folder .*\n$/),
    });
    expect(run).toMatchObject({ code: 2, stderr: expect.stringContaining('belongs to the server') });
    expect([code, stderr]).toEqual([0, expect.stringContaining('OPENAI_API_KEY')]);
    expect(stdout).toContain(keyFile);
    expect(stdout).not.toContain(readFileSync(keyFile, 'utf8').trim());
    expect(readdirSync(join(user.home, '.muster/servers'))).toEqual([]);
  });

  it('is found with another folder and its own key, and keeps a task that Ctrl-C leaves', async () => {
    const user = await aUser(hang);
    const server = await user.serve(['--data', 'elsewhere'], { MUSTER_API_KEY: 'servers-secret' });
    const run = user.start(['run', 'Go', ...user.plan(step('a'))]);
    const id = await run.says(/task_\w+/);
    await eventually(() => user.requests.length === 1);

    const { stderr } = await run.stop('SIGINT');

    expect(stderr).toContain(`running local server at ${server.url}`);
    expect(stderr).toContain(`muster watch ${id}`);
    expect(modeOf(join(user.home, `.muster/servers/${server.child.pid}.json`))).toBe(0o600);
    expect((await user.muster(['pause', id])).stdout).toBe(`${id} is paused.\n`);
    expect((await user.muster(['resume', id])).stdout).toBe(`${id} is running.\n`);
    expect((await user.muster(['cancel', id])).stdout).toBe(`${id} is cancelled.\n`);
    expect(JSON.stringify(await server.stop('SIGINT'))).not.toContain('servers-secret');
  });

  it("sends nothing to a program that has taken a dead server's port, even if its pid is in use again", async () => {
    const user = await aUser(hang);
    const server = await user.serve();
    const run = user.start(['run', 'Go', ...user.plan(step('a'))]);
    await run.says(/a: started/);

    await server.stop('SIGKILL');
    let strays = 0;
    await listen((_, response) => response.end(String(++strays)), Number(new URL(server.url).port));
    await run.says(/connection is lost/);
    const note = join(user.home, `.muster/servers/${server.child.pid}.json`);
    writeFileSync(note, JSON.stringify({ ...JSON.parse(readFileSync(note, 'utf8')), pid: process.pid }));

    expect(await user.muster(['list'])).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('own process'),
    });
    expect(strays).toBe(0);
  });
});

describe('choosing a deployment', () => {
  it('prefers MUSTER_URL to the profile, and skips both under LOCAL_MODE', async () => {
    const user = await aUser(() => 'local');
    const [saved, named] = [await startMuster(() => 'profile'), await startMuster(() => 'url')];
    const args = ['run', 'Go', ...user.plan(step('a'))];
    const byUrl = { MUSTER_URL: named.url, MUSTER_API_KEY: named.key };

    expect((await user.muster(['login', '--url', saved.url], { MUSTER_API_KEY: 'wrong' })).code).toBe(4);
    expect((await user.muster(['login', '--url', saved.url], { MUSTER_API_KEY: saved.key })).code).toBe(0);
    const runs = await Promise.all(
      [byUrl, {}, { ...byUrl, LOCAL_MODE: '1' }, { MUSTER_URL: named.url }].map((env) =>
        user.muster(args, env),
      ),
    );

    expect(runs).toMatchObject([
      { stdout: 'url', stderr: expect.stringContaining('MUSTER_URL') },
      { stdout: 'profile', stderr: expect.stringContaining('saved profile') },
      { stdout: 'local', stderr: expect.stringContaining('own process') },
      { stdout: '', stderr: expect.stringContaining('there is no key') },
    ]);
    expect(modeOf(join(user.home, '.muster/profiles/default.json'))).toBe(0o600);
    await user.muster(['logout']);
    expect(readdirSync(join(user.home, '.muster/profiles'))).toEqual([]);
  });

  it('says in one line that a deployment cannot be reached', async () => {
    const url = await listen((request) => request.socket.destroy());

    const { code, stderr } = await (
      await aUser()
    ).muster(['list'], { MUSTER_URL: url, MUSTER_API_KEY: 'key' });

    expect(code).toBe(1);
    expect(stderr).toMatch(/^Using .*\nerror: Cannot reach .*\n$/);
  });
});
