import { chmodSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { MusterClient } from '../../clients/sdk/index.js';
import { aUser, eventually } from './user.js';

const LINK = /http:\S+#sign-in=\w+(?=\s)/;

/** A person whose browser only writes down what it is asked to open. */
async function aBrowsingUser() {
  const user = await aUser();
  const BROWSER = join(user.cwd, user.write('my browser', '#!/bin/sh\necho "$@" > next && mv next opened\n'));
  chmodSync(BROWSER, 0o755);
  const hasOpened = () => existsSync(join(user.cwd, 'opened'));
  const opened = async () => (await eventually(hasOpened), user.read('opened').toString().trim());
  return { ...user, env: { BROWSER }, hasOpened, opened };
}

async function follow(link: string) {
  const { origin: url, hash } = new URL(link);
  const { secret } = await new MusterClient({ url, apiKey: hash.replace('#sign-in=', '') }).createSession();
  return new MusterClient({ url, apiKey: secret });
}

describe('a link to the console', () => {
  it('is printed by muster serve, and by muster console, which opens it only at a terminal', async () => {
    const user = await aBrowsingUser();
    const server = await user.serve();
    expect((await (await follow(await server.says(LINK))).getProject()).key.role).toBe('owner');

    const piped = await user.muster(['console'], user.env);
    expect(piped.stdout).toMatch(new RegExp(`^${server.url}/console/#sign-in=\\w+\\n$`));
    expect(await user.muster(['console', 'task_none'])).toMatchObject({ code: 1, stdout: '' });
    expect(user.hasOpened()).toBe(false);

    const { code, stdout } = await user.atTerminal(['console'], user.env).ended;
    expect([code, LINK.exec(stdout)?.[0]]).toEqual([0, await user.opened()]);
  });

  it('is served by muster console itself when no server runs, until it is interrupted', async () => {
    const user = await aUser();
    const command = user.start(['console']);

    const client = await follow(await command.says(LINK));

    expect((await client.listTasks()).items).toEqual([]);
    expect(await command.stop('SIGINT')).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('Ctrl-C'),
    });
  });

  it('ends the demo at a terminal, and leads to its finished task', async () => {
    const user = await aBrowsingUser();
    const demo = user.atTerminal(['demo'], user.env);
    await demo.says(/in the console\? \[Y\/n\]/);
    demo.child.stdin.write('\r');

    const link = await user.opened();
    const taskId = /\/console\/tasks\/(\w+)#/.exec(link)![1]!;

    expect((await (await follow(link)).getTask(taskId)).status).toBe('completed');
    await demo.says(/Press Enter/);
    demo.child.stdin.write('\r');
    expect((await demo.ended).code).toBe(0);
  });
});
