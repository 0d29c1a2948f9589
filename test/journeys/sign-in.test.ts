import { describe, expect, it } from 'vitest';
import { planned, step } from '../support/muster.js';
import { startJourney } from './support/journey.js';
import { isRehearsal } from './support/rehearsed-host.js';

describe('a sign-in link', () => {
  it('gives one session to those who race for it, which acts as its key until it signs out', async () => {
    const muster = await startJourney(() => 'ok');
    const key = await muster.post('/keys', { name: 'Ada', role: 'operator' });
    const { url } = await muster.as(key.secret).post('/sign-ins');
    const [page, code] = url.split('#sign-in=');
    // API Gateway serves only HTTPS, though the rehearsal's stand-in for it has none.
    const scheme = isRehearsal ? 'https:' : 'http:';
    expect(page).toBe(`${muster.host.url.replace('http:', scheme)}/console/`);

    const tries = await Promise.all([1, 2, 3].map(() => muster.as(code).request('POST', '/sessions')));

    expect(tries.map(({ status }) => status).sort()).toEqual([201, 401, 401]);
    const { secret, ...terms } = tries.find(({ status }) => status === 201)!.body;
    expect(terms).toMatchObject({ role: 'operator', project: muster.project });
    const session = muster.as(secret);
    expect((await session.run(planned([step('a')]))).status).toBe('completed');
    expect((await session.request('GET', '/keys')).status).toBe(403);
    expect((await muster.get('/audit')).items[0]).toMatchObject({
      action: 'createTask',
      key: { id: key.id, name: 'Ada', via: 'session' },
    });

    await session.delete('/sessions/current');
    expect((await session.request('GET', '/project')).status).toBe(401);
    expect((await muster.as(key.secret).get('/project')).key.id).toBe(key.id);
  });
});
