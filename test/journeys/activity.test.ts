import { describe, expect, it } from 'vitest';
import { call, planned, step, turnOf } from '../support/muster.js';
import { startJourney } from './support/journey.js';

describe('the activity feed', () => {
  it("has each of two tasks' events once, under its agent, as soon as they are seen to complete", async () => {
    const turns = [
      call('send_message', { to: 'idle', body: 'Hello.' }),
      call('escalate', { question: 'Which?' }),
    ];
    const muster = await startJourney(
      (request) => (request.subtask === 'ask' && turns[turnOf(request)]) || 'ok',
    );
    const asking = await muster.run(planned([step('ask', [], { agent: 'research' }), step('idle', ['ask'])]));
    const plain = await muster.post('/tasks', planned([step('a'), step('b', ['a'])]));
    await muster.post(`/escalations/${asking.open_escalations[0].id}/resolve`, { answer: 'This.' });
    // A small account allows one long poll at a time.
    for (const { id } of [asking, plain]) await muster.finished(id);

    const feed: any[] = [];
    for (let cursor = ''; cursor !== null;) {
      const page = await muster.get(`/activity?limit=7${cursor && `&cursor=${cursor}`}`);
      feed.push(...page.items);
      cursor = page.next_cursor;
    }

    const times = feed.map(({ at }) => at);
    expect(times).toEqual(times.toSorted().reverse());
    for (const { id } of [asking, plain]) {
      const events = (await muster.get(`/tasks/${id}/events`)).items.map((event: object) => ({
        ...event,
        task_id: id,
      }));
      expect(feed.filter(({ task_id }) => task_id === id).sort((a, b) => a.seq - b.seq)).toEqual(events);
      expect((await muster.get(`/activity?task_id=${id}`)).items).toEqual(events.reverse());
    }
    expect(
      (await muster.get('/activity?type=escalation,message.sent,subtask.completed&agent=research')).items,
    ).toMatchObject([
      { type: 'subtask.completed', task_id: asking.id },
      { type: 'escalation.resolved', data: { answer: 'This.' } },
      { type: 'escalation.opened', data: { question: 'Which?' } },
      { type: 'message.sent', data: { to: 'idle', body: 'Hello.' } },
    ]);
    expect((await muster.owner.request('GET', `/activity?task_id=${plain.id}`)).status).toBe(404);
  });
});
