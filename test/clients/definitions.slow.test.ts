import { cpSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { apiOf } from '../support/api.js';
import { hang } from '../support/muster.js';
import { aUser, eventually } from './user.js';

const agent = (prompt: string) => `role: analysis\nprompt: ${prompt}\n`;
const by = (name: string) => ({ id: 'a', agent: name, instructions: 'Go.' });

describe('muster agents', () => {
  it('pushes the example, refuses a bad edit by line and column, and compares and restores versions', async () => {
    const user = await aUser(({ body }) => JSON.stringify({ translation: body.messages[0].content }));
    cpSync('examples/agents', join(user.cwd, 'team'), { recursive: true });
    await user.serve();
    const muster = (line: string) => user.muster(['agents', ...line.split(' ')]);
    expect((await muster('push team')).stderr).toContain('The agent "translator" is created, at version 1.');

    user.write('team/translator.md', '---\nrole: analysis\ntools: [raed_file]\n---\nTranslate.');
    const refusal = await muster('push team');
    user.write(
      'team/translator.md',
      Buffer.from('\uFEFF---\r\nrole: analysis\r\n---\r\nTranslate.\r\n', 'utf16le'),
    );
    await muster('push team/translator.md');

    expect([refusal.code, refusal.stderr]).toEqual([
      2,
      expect.stringMatching(/team.translator\.md:3:9: .*"read_file"/),
    ]);
    expect((await muster('diff translator')).stdout).toContain('\n+Translate.');
    await muster('restore translator 1');
    expect((await user.muster(['run', 'Go', ...user.plan(by('translator'))])).stdout).toContain(
      'You are a translator. Keep the meaning',
    );
  });

  it("is heeded by a run that must use a spare data folder, beside another's", async () => {
    const user = await aUser((request) =>
      user.requests.length === 1 ? hang(request) : request.body.messages[0].content,
    );
    user.write('team/analysis.yaml', 'prompt: Mine.');
    user.write('team/workflows/mine.json', JSON.stringify({ subtasks: [by('analysis')] }));
    await user.muster(['agents', 'push', 'team']);
    const run = ['run', '--workflow', 'mine'];
    user.start(run);
    await eventually(() => user.requests.length === 1);

    expect((await user.muster(run)).stdout).toContain('Mine.');
    expect((await user.muster(['run', '-w', 'mine@1'])).stderr).toContain('that holds mine@1');
  });
});

describe('the folder that the local server watches', () => {
  it('is followed file by file, through a bad edit, a rename, a restart and a deletion, and removes only its own', async () => {
    const user = await aUser();
    const serve = () => user.serve(['--agents', 'team'], { MUSTER_API_KEY: 'key' });
    user.write('team/a.yaml', agent('One.'));
    user.write('team/b.yaml', agent('"{{ templates.style }}"'));
    let server = await serve();
    const api = () => apiOf(server, 'key');
    const live = () =>
      expect.poll(async () => (await api().get('/agents?origin=own')).items.map(({ id }: any) => id));
    await server.says(/b\.yaml:2:\d+: .*no template/);
    await live().toEqual(['a@1']);

    user.write('team/templates/style.md', 'Be brief.');
    user.write('team/a.yaml', 'role: nobody\nprompt: Two.');
    await server.says(/a\.yaml:1:7: role/);
    await live().toEqual(['a@1', 'b@1']);

    renameSync(join(user.cwd, 'team/a.yaml'), join(user.cwd, 'team/a.yml'));
    user.write('team/a.yml', agent('Two.'));
    user.write('team/c.yaml', agent('Three.'));
    await live().toEqual(['a@2', 'b@1', 'c@1']);
    await api().put('/agents/a', agent('By API.'));
    await eventually(() => user.read(join(user.home, '.muster/data/watched.json')).includes('c.yaml'));
    await server.stop('SIGTERM');
    rmSync(join(user.cwd, 'team/c.yaml'));
    server = await serve();

    await live().toEqual(['a@3', 'b@1']);

    await api().put('/agents/d', agent('By API.'));
    user.write('team/d.yaml', 'role: nobody');
    await server.says(/d\.yaml:1:7: role/);
    for (const file of ['d.yaml', 'b.yaml']) rmSync(join(user.cwd, 'team', file));
    await eventually(
      () => !/[bd]\.yaml/.test(String(user.read(join(user.home, '.muster/data/watched.json')))),
    );

    await live().toEqual(['a@3', 'd@1']);
  });
});
