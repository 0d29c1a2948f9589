import { describe, expect, it } from 'vitest';
import { keys } from '../../shared/core/keys.js';
import { apiOf } from '../support/api.js';
import { startMuster } from '../support/muster.js';

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;

async function start(environment: Record<string, string> = {}) {
  const muster = await startMuster(() => 'unused', environment);
  const as = (secret: string) => apiOf(muster, secret);
  const codeOf = async (key: string) => (await as(key).post('/sign-ins')).url.split('#sign-in=')[1] as string;
  return {
    muster,
    as,
    codeOf,
    signIn: async (key: string) => as(await codeOf(key)).post('/sessions'),
    refusalOf: async (secret: string, method = 'GET', path = '/project') => {
      const { status, body } = await as(secret).request(method, path);
      return `${status} ${body.detail}`;
    },
  };
}

describe('a sign-in code', () => {
  it('is good for one thing, once, for ten minutes', async () => {
    const { muster, as, codeOf, refusalOf } = await start();
    const [code, late] = [await codeOf(muster.key), await codeOf(muster.key)];
    const altered = code.slice(0, -1) + (code.endsWith('0') ? '1' : '0');

    for (const path of ['/project', '/metrics', '/sessions'])
      expect(await refusalOf(code, 'GET', path)).toMatch(/^401 .*only for POST \/sessions/);
    expect(await refusalOf(code, 'POST', '/sign-ins')).toMatch(/^401/);
    expect(await refusalOf(code.replace('_code_', '_session_'))).toMatch(/^401/);
    expect(await refusalOf(altered, 'POST', '/sessions')).toMatch(/^401 .*not valid/);
    await as(code).post('/sessions');
    expect(await refusalOf(code, 'POST', '/sessions')).toMatch(/^401 .*has been used/);
    muster.skip(10 * MINUTE_MS);
    expect(await refusalOf(late, 'POST', '/sessions')).toMatch(/^401 .*expired/);
  });

  it('cannot be replaced by a key, which cannot sign out either', async () => {
    const { muster, refusalOf } = await start();

    expect(await refusalOf(muster.key, 'POST', '/sessions')).toMatch(/^409 Send the code/);
    expect(await refusalOf(muster.key, 'DELETE', '/sessions/current')).toMatch(/^409 This is a key/);
  });
});

describe('a session', () => {
  it('lasts twelve hours, and can make nothing that lasts longer', async () => {
    const { muster, as, signIn, refusalOf } = await start();
    const { secret, expires_at } = await signIn(muster.key);

    expect((await as(secret).get('/project')).key).toMatchObject({
      role: 'owner',
      via: 'session',
      expires_at,
    });
    expect(await refusalOf(secret, 'POST', '/sign-ins')).toMatch(/^403/);
    expect(await refusalOf(secret, 'POST', '/sessions')).toMatch(/^409/);
    expect(await as(secret).post('/keys', { name: 'Heir', role: 'admin' })).toMatchObject({ expires_at });
    muster.skip(12 * HOUR_MS - MINUTE_MS);
    await as(secret).get('/project');
    muster.skip(MINUTE_MS);
    expect(await refusalOf(secret)).toMatch(/^401 The session expired/);
  });

  it("ends with a viewer's key, whether that expires or is revoked", async () => {
    const { muster, codeOf, signIn, refusalOf } = await start();
    const expires_at = new Date(Date.now() + HOUR_MS).toISOString();
    const key = await muster.post('/keys', { name: 'Reader', role: 'viewer', expires_at });
    const [session, code] = [await signIn(key.secret), await codeOf(key.secret)];
    expect(session).toMatchObject({ role: 'viewer', project: 'default', expires_at });

    await muster.delete(`/keys/${key.id}`);

    expect(await refusalOf(session.secret)).toMatch(/^401 The key was revoked/);
    expect(await refusalOf(code, 'POST', '/sessions')).toMatch(/^401 The key was revoked/);
  });

  it("outlives a restart, but not the replacing of the owner's key", async () => {
    const environment: Record<string, string> = {};
    const { muster, as, signIn, refusalOf } = await start(environment);
    const { secret } = await signIn(muster.key);

    await muster.restart();
    await as(secret).get('/project');
    environment.MUSTER_API_KEY = 'the-next-key';
    await muster.restart();

    expect(await refusalOf(secret)).toMatch(/^401 .*has been replaced/);
  });

  it('is stored without its secret, and tidied away once it has expired', async () => {
    const { muster, codeOf, signIn } = await start();
    const stored = () => muster.ports.records.query(keys.sessions('default'));
    const secrets = [await codeOf(muster.key), (await signIn(muster.key)).secret];
    const kept = JSON.stringify([await stored(), await muster.get('/audit')]);
    for (const secret of secrets) expect(kept).not.toContain(secret.slice(-48));

    muster.skip(25 * HOUR_MS);
    await codeOf(muster.key);
    expect(await stored()).toHaveLength(3);
    await muster.tidy();

    expect(await stored()).toHaveLength(1);
  });
});
