import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { createReplay } from '../../local/demo/replay.js';
import { verifyPackage } from '../../shared/packages/verify.js';
import { APPROVE, step, turnOf, write, type Script } from '../support/muster.js';
import { aUser } from './user.js';

const SLUGIFY = `export const slugify = (text) =>
  text.normalize('NFD').replace(/\\p{M}/gu, '').toLowerCase().match(/[a-z0-9]+/g).join('-');
`;

const writesSlugify: Script = (request) => {
  if (request.agent === 'planner') return JSON.stringify({ subtasks: [step('a', [], { agent: 'code' })] });
  if (request.agent === 'reviewer') return APPROVE;
  return turnOf(request) === 0 ? write({ 'slugify.mjs': SLUGIFY }) : 'Done.';
};

describe('muster demo', () => {
  it('replays, says so, fails and mends a real check, and leaves only a package', async () => {
    const user = await aUser(writesSlugify);

    const { code, stdout, stderr } = await user.muster(['demo'], { MUSTER_URL: 'not even a URL' });

    expect(code, stderr).toBe(0);
    expect(stdout).toMatch(/replay[^]*All else is real[^]*A model is configured[^]*demo --live/);
    expect(stdout).toContain(join(user.cwd, 'muster-demo.zip'));
    expect(stderr).toMatch(/failed.*accent[^]*passed: 3 tests[^]*approves/);
    expect(await verifyPackage(user.read('muster-demo.zip'))).toMatchObject({
      ok: true,
      manifest: { assurance: 'user_checks', models: ['replay'] },
    });
    expect([user.requests, readdirSync(user.home)]).toEqual([[], []]);
  });

  it('runs the same goal on the configured model with --live', async () => {
    const user = await aUser(writesSlugify);

    const { code, stdout } = await user.muster(['demo', '--live']);

    expect([code, stdout]).toEqual([0, expect.not.stringContaining('replay')]);
    expect(await verifyPackage(user.read('muster-demo.zip'))).toMatchObject({
      manifest: { models: ['test-model'] },
    });
  });

  it('fails loudly when it has no reply', async () => {
    const attribution = { task: 't', subtask: 'other', agent: 'code', execution: 'e' };
    const request = { model: 'replay', messages: [], tools: [], maxOutputTokens: 1, attribution };

    const reply = createReplay({}, 0).complete(request, new AbortController().signal);

    await expect(reply).rejects.toMatchObject({
      fault: 'permanent',
      message: expect.stringContaining('"other"'),
    });
  });
});
