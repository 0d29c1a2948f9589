import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'smol-toml';
import { describe, expect, it, onTestFinished } from 'vitest';
import { sha256 } from '../../shared/hash.js';
import { aUser, PROGRAM } from '../clients/user.js';
import { startModelServer, type ModelScript } from '../support/model-server.js';
import { deferred, hang, startMuster } from '../support/muster.js';
import { CHECKS, TEST } from '../support/sum-project.js';
import { byStdio, summing } from './support.js';

async function aModel(script: ModelScript) {
  const model = await startModelServer(script);
  onTestFinished(() => model.close());
  return { OPENAI_BASE_URL: model.url, MODEL_DEFAULT: 'test-model' };
}

describe('muster editor serve', () => {
  it('sends a folder without its secrets, saves the package, and keeps to that folder', async () => {
    const [muster, user] = [await startMuster(summing()), await aUser()];
    user.write(TEST.path, TEST.content);
    user.write('.gitignore', 'scratch\n*.zip\n');
    user.write('scratch/notes.md', 'Ignored.');
    user.write('.env.local', 'PASSWORD=hunter2hunter2');
    user.write('taken.zip', 'Mine.');
    symlinkSync(user.home, join(user.cwd, 'scratch/home'));
    const editor = await byStdio(user, { MUSTER_URL: muster.url, MUSTER_API_KEY: muster.key }, 'older');
    const request = { goal: 'Write sum.mjs', folder: '.', checks: CHECKS };

    const { task_id, notices } = await editor.use('submit_task', request);
    expect(notices).toEqual([expect.stringMatching(/secret.*\.env\.local/)]);
    expect((await editor.use('submit_task', request)).task_id).toBe(task_id);
    expect(await editor.follow(task_id)).toMatchObject({ proven: true });
    const { items } = await muster.get(`/tasks/${task_id}/subtasks/sum/files`);
    expect(items.map(({ path }: any) => path).sort()).toEqual(['.gitignore', 'sum.mjs', TEST.path]);

    const saved = await editor.use('download_package', { task_id });
    expect(sha256(user.read(`${task_id}.zip`))).toBe(saved.sha256);
    expect(await editor.use('download_package', { task_id })).toEqual(saved);
    expect(await editor.refusal('download_package', { task_id, path: 'taken.zip' })).toContain('exists');
    expect(user.read('taken.zip').toString()).toBe('Mine.');
    for (const folder of ['..', user.home, 'scratch/home']) {
      expect(await editor.refusal('submit_task', { ...request, folder })).toContain('is outside');
      expect(await editor.refusal('download_package', { task_id, path: `${folder}/a.zip` })).toContain(
        'is outside',
      );
    }
    expect(existsSync(join(user.home, 'a.zip'))).toBe(false);
    expect(editor.faults).toEqual([]);
  });

  it('ends when the editor hangs up, and the next session finishes the task, which a person approves meanwhile', async () => {
    const user = await aUser();
    const working = deferred<void>();
    const stuck = await aModel((request) => (working.resolve(), hang(request)));
    const first = user.start(['editor', 'serve'], stuck);
    const submission = { goal: 'Write sum.mjs', files: [TEST], checks: CHECKS, approvals: ['plan'] };
    const hello = {
      protocolVersion: '2025-06-18',
      capabilities: {},
      clientInfo: { name: 'editor', version: '1' },
    };
    const send = (id: number, method: string, params: object) =>
      first.child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`);
    send(1, 'initialize', hello);
    first.child.stdin.write('not JSON\n');
    send(2, 'tools/call', { name: 'submit_task', arguments: submission });
    const task_id = await first.says(/task_\w{10,}/);
    await working.promise;

    first.child.stdin.end();
    const { code, stdout } = await first.ended;
    expect(code).toBe(0);
    expect(
      stdout
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line).id),
    ).toEqual([1, 2]);

    const editor = await byStdio(user, await aModel(summing()));
    const { escalations, cursor } = await editor.follow(task_id);
    const answered = user.muster(['answer', escalations[0].escalation_id, 'approve']);
    expect(
      await editor.follow(task_id, cursor).then(({ cursor }) => editor.follow(task_id, cursor)),
    ).toMatchObject({ proven: true });
    expect((await answered).stderr).toContain('Using the running local server');
  });

  it('lists its tools with no model, and gives the remedy as a result', async () => {
    const { home } = await aUser();
    const editor = await byStdio({ home, cwd: home }, {});

    expect(editor.tools).toHaveLength(16);
    for (const tool of editor.tools)
      expect(tool).toMatchObject({
        outputSchema: { type: 'object' },
        annotations: { readOnlyHint: expect.any(Boolean) },
      });
    expect(await editor.refusal('submit_task', { goal: 'Think' })).toMatch(/^no_model: .*MODEL_DEFAULT/);
  });

  it('will not send a home folder, and goes on by itself once its server has stopped', async () => {
    const user = await aUser();
    const model = await aModel(summing());
    const server = await user.serve([], model);
    const editor = await byStdio({ home: user.home, cwd: user.home }, model);
    expect(await editor.refusal('submit_task', { goal: 'Tidy', folder: '.' })).toContain('--root');
    const { task_id } = await editor.use('submit_task', { goal: 'Write sum.mjs', approvals: ['plan'] });

    await server.stop('SIGTERM');

    expect(await editor.refusal('list_tasks')).toMatch(/^unreachable: .*Call again/);
    expect((await editor.use('list_tasks')).items).toMatchObject([{ task_id }]);
  });
});

describe('muster editor settings', () => {
  it('prints a snippet that holds no key', async () => {
    const user = await aUser();
    const settings = (...args: string[]) =>
      user.muster(['editor', 'settings', ...args], { MUSTER_API_KEY: 'secret' });

    expect(JSON.parse((await settings('claude-code', '--profile', 'work')).stdout).mcpServers.muster).toEqual(
      {
        command: process.execPath,
        args: [PROGRAM, 'editor', 'serve', '--profile', 'work'],
      },
    );
    expect(parse((await settings('codex', '--url', 'http://127.0.0.1:9/')).stdout)).toEqual({
      mcp_servers: { muster: { url: 'http://127.0.0.1:9/mcp', bearer_token_env_var: 'MUSTER_API_KEY' } },
    });
    expect(await settings('ed')).toMatchObject({ code: 2, stderr: expect.stringContaining('vscode') });
    expect(await settings('vscode', '--url', 'nowhere')).toMatchObject({ code: 2, stdout: '' });
  });
});

describe('muster doctor', () => {
  it('asks /mcp for its tools', async () => {
    const [muster, user] = [await startMuster(() => ''), await aUser()];

    const { stdout } = await user.muster(['doctor', '--skip-models'], {
      MUSTER_URL: muster.url,
      MUSTER_API_KEY: muster.key,
    });

    expect(stdout).toMatch(/^ok +editor +\/mcp offers an editor's agent 16 tools/m);
  });
});
