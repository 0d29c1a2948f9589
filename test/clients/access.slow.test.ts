import { describe, expect, it } from 'vitest';
import { days, moment } from '../../clients/cli/input/flags.js';
import { planned, startMuster, step } from '../support/muster.js';
import { aUser } from './user.js';

async function anAdmin() {
  const [user, muster] = await Promise.all([aUser(), startMuster(() => 'Done.')]);
  const env = { MUSTER_URL: muster.url, MUSTER_API_KEY: muster.key };
  return { user, muster, env, run: (...args: string[]) => user.muster(args, env) };
}

describe('muster keys', () => {
  it('makes a key that can log in, is held to its role, and stops working when revoked', async () => {
    const { user, muster, run } = await anAdmin();

    const made = await run('keys', 'create', 'Ada\x1b[2J', '--role', 'viewer', '--expires', '30d');
    const [id] = /key_\w+/.exec(made.stderr)!;
    const login = await user.muster(['login', '--url', muster.url], { MUSTER_API_KEY: made.stdout });
    const refused = await user.muster(['keys', 'revoke', id]);
    await run('keys', 'revoke', id);
    const [late, list, audit] = await Promise.all([user.muster(['list']), run('keys', 'list'), run('audit')]);

    expect(made.stdout).toMatch(/^muster_\S+\n$/);
    expect(login).toMatchObject({
      code: 0,
      stderr: expect.stringMatching(/viewer of the project default, until/),
    });
    expect(refused).toMatchObject({ code: 4, stderr: expect.stringContaining('has the role viewer') });
    expect(late).toMatchObject({ code: 4, stderr: expect.stringContaining('was revoked') });
    expect(list.stdout).toMatch(new RegExp(`${id} +Ada +viewer +revoked`));
    expect(audit.stdout).toMatch(/revokeKey +200 .*\n.*Ada +revokeKey +403 .*\n.*createKey +201/);
    expect(made.stderr + list.stdout + audit.stdout).not.toContain(made.stdout.trim());
  });

  it.each(['2031-02-30', '2031-01-01T10:00', 'tomorrow', '30'])(
    'refuses to guess at the expiry %s',
    (text) => {
      expect(() => moment(text)).toThrow('Give a span');
    },
  );
});

describe('muster projects', () => {
  it("gives a first key that chooses its project, with no server too, and keeps that project's retention", async () => {
    const user = await aUser();

    const { stdout: MUSTER_API_KEY } = await user.muster(['projects', 'create', 'blue']);
    await user.muster(['retention', '--archive-after', '7', '--delete-after', '90'], { MUSTER_API_KEY });
    await user.muster(['retention', '--archive-after', 'never'], { MUSTER_API_KEY });

    expect(JSON.parse((await user.muster(['projects', 'list', '--json'])).stdout)).toMatchObject([
      { name: 'blue', retention: { archive_after_days: null, delete_after_days: 90 } },
      { name: 'default', retention: { delete_after_days: null } },
    ]);
    expect((await user.muster(['projects', 'create', 'blue'])).stderr).toContain('--project blue');
  });

  it('does not take an unset shell variable for zero days', () => {
    expect(() => days('')).toThrow('number of days');
  });
});

describe('muster delete', () => {
  it('deletes only on a yes', async () => {
    const { user, muster, env, run } = await anAdmin();
    const { id } = await muster.run(planned([step('a')]));
    async function answering(answer: string) {
      const terminal = user.atTerminal(['delete', id], env);
      await terminal.says(/\[y\/N\]/);
      terminal.child.stdin.write(`${answer}\r`);
      return terminal.ended;
    }

    expect(await Promise.all([run('delete', id), answering('')])).toMatchObject([{ code: 2 }, { code: 1 }]);
    expect((await muster.request('GET', `/tasks/${id}`)).status).toBe(200);
    expect((await answering('y')).code).toBe(0);
    expect((await muster.request('GET', `/tasks/${id}`)).status).toBe(404);
  });
});
