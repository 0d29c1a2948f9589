import { existsSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { customTask, withAgent } from '../agents/custom.js';
import { aHome } from '../durability/support/serve.js';
import { call } from '../support/muster.js';
import { isRunning, referenceCommand, stubbornCommand } from './support.js';

const ENVIRONMENT = {
  MUSTER_MCP_STDIO: '1',
  MCP_TOKEN: 'a-token-for-the-server',
  MCP_OTHER: 'for-another-server',
};

describe('an MCP server as a command', () => {
  it('has only its own secret, and is held to the path permissions', async () => {
    const root = realpathSync(aHome());
    writeFileSync(join(root, 'key.pem'), 'swordfish');
    const { muster, told, denials } = await withAgent(
      { tools: ['ref__get-env', 'files__*'], permissions: [{ effect: 'deny', read: ['*.pem'] }] },
      [
        call('files__write_file', { path: join(root, 'a.txt'), content: 'A' }),
        call('files__move_file', { source: 'a.txt', destination: 'b.txt' }),
        call('files__read_multiple_files', { paths: ['b.txt', join(root, 'x/../key.pem')] }),
        call('files__move_file', { source: 'key.pem', destination: 'key.txt' }),
        call('files__read_text_file', { path: '"key.pem"' }),
        call('ref__get-env'),
      ],
      ENVIRONMENT,
    );
    await muster.put('/mcp-servers/files', {
      command: referenceCommand('filesystem', root),
      paths: { root },
    });
    await muster.put('/mcp-servers/ref', {
      command: referenceCommand('everything'),
      env: { TOKEN: '${MCP_TOKEN}' },
    });

    const task = await muster.run(customTask());

    expect(task.status).toBe('completed');
    expect(readFileSync(join(root, 'b.txt'), 'utf8')).toBe('A');
    expect(await denials(task.id)).toMatchObject([
      { tool: 'files__read_multiple_files', paths: ['key.pem'] },
      { tool: 'files__move_file', paths: ['key.pem'] },
    ]);
    expect(told()[4]).toContain('Give a plain path');
    const { TOKEN, ...others } = JSON.parse(told()[5]!);
    expect(TOKEN).toBe('[secret]');
    expect(
      Object.keys(others).filter(
        (name) => !/^(HOME|LOGNAME|PATH|PWD|SHELL|SHLVL|TERM|USER|_+.*)$/.test(name),
      ),
    ).toEqual([]);
  });

  it('that is missing, crashes, babbles or hangs fails the attempt, and leaves no process', async () => {
    const idFile = join(aHome(), 'ids');
    const { muster } = await withAgent({ tools: ['bad__*'] }, [], ENVIRONMENT);
    const errorWith = async (command: string[], more = {}) => {
      await muster.put('/mcp-servers/bad', { command, env: { TOKEN: '${MCP_TOKEN}' }, ...more });
      return (await muster.run(customTask())).subtasks[0].last_error;
    };
    const shell = (script: string) => ['sh', '-c', script];

    expect(await errorWith(['no-such-mcp-server'])).toMatch(/code 127.*not found/);
    expect(await errorWith(['true'], { cwd: `${idFile}-folder` })).toContain('Check that the folder exists');
    expect(await errorWith(shell('echo "Bad token $TOKEN" >&2; exit 3'))).toContain(
      'code 3. It printed: Bad token [secret]',
    );
    expect(await errorWith(shell('echo hello; echo {}; cat /dev/zero'))).toContain('more than 4194304 bytes');
    expect(await errorWith(stubbornCommand(idFile), { timeout_seconds: 0.5 })).toContain(
      'did not answer within 0.5 s',
    );

    expect(existsSync(idFile)).toBe(true);
    await vi.waitUntil(() => !readFileSync(idFile, 'utf8').trim().split(' ').some(isRunning), 10_000);
  });
});
