import { describe, expect, it } from 'vitest';
import { call, deferred, lastMessage, planned, step, turnOf } from '../support/muster.js';
import { startJourney } from './support/journey.js';

describe('the shared context', () => {
  it('lets one of two agents claim a key, and keeps a value for the next task', async () => {
    const bothStarted = deferred<void>();
    const muster = await startJourney(async (request) => {
      if (turnOf(request) > 0) return lastMessage(request);
      if (request.subtask === 'later') return call('read_context', { key: 'port', scope: 'project' });
      if (request.subtask === 'note')
        return call('write_context', { key: 'port', value: 8080, scope: 'project' });
      if (muster.model.requests.length === 2) bothStarted.resolve();
      await bothStarted.promise;
      return call('write_context', { key: 'owner', value: request.subtask, if_version: 0 });
    });

    const { id } = await muster.run(planned([step('a'), step('b'), step('note', ['a', 'b'])]));
    const later = await muster.run(planned([step('later')], { goal: 'Use the port in the shared context.' }));

    const { items } = await muster.get(`/tasks/${id}/context`);
    const winner = items[0].value;
    const outputOf = async (name: string) => (await muster.get(`/tasks/${id}/subtasks/${name}`)).output;
    expect(items).toMatchObject([
      { key: 'owner', version: 1, updated_by: { agent: 'analysis', subtask_id: winner } },
    ]);
    expect(await outputOf(winner)).toContain('Saved as version 1.');
    expect(await outputOf(winner === 'a' ? 'b' : 'a')).toContain(
      `now at version 1. Its value is:\n${winner}`,
    );
    expect(JSON.stringify(muster.callsOf('later')[0]?.body.tools)).toContain('read_context');
    expect(later.result.output).toMatch(/Version 1\..*\n8080/);
    expect((await muster.get(`/tasks/${later.id}/context`)).items).toEqual([]);
    expect((await muster.owner.request('GET', '/context/port')).status).toBe(404);
  });

  it("makes a write once, though its worker fails after it and a person's write comes between", async () => {
    const muster = await startJourney((request) =>
      turnOf(request) === 0
        ? call('write_context', { key: 'n', value: 'agent', if_version: 0 })
        : lastMessage(request),
    );
    muster.expectFaults(/The store refused the write/);
    await muster.host.refuseWritesWith('Saved as version');
    const { id } = await muster.post('/tasks', planned([step('a')]));
    const path = `/tasks/${id}/context/n`;
    await expect.poll(async () => (await muster.request('GET', path)).status, { interval: 10 }).toBe(200);

    await muster.put(path, { value: 'person', if_version: 1 });
    await muster.host.refuseWritesWith('');
    await muster.host.hurry();

    expect((await muster.settled(id)).result.output).toContain('Saved as version 1.');
    expect(await muster.get(path)).toMatchObject({ value: 'person', version: 2 });
  });
});
