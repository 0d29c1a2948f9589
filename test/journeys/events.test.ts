import { describe, expect, it } from 'vitest';
import { planned, step } from '../support/muster.js';
import { startJourney } from './support/journey.js';

describe("a task's events", () => {
  it('all reach the bus, in their envelopes, as the API lists them', async () => {
    const muster = await startJourney(() => 'ok');
    const { id } = await muster.run(planned([step('a'), step('b', ['a'])]));
    const { items: listed } = await muster.get(`/tasks/${id}/events`);

    // The bus delivers at least once, and in no order.
    async function published() {
      const own = (await muster.host.busEvents()).filter(({ data }) => data.task_id === id);
      return [...new Map(own.map((event) => [event.seq, event])).values()].sort((a, b) => a.seq - b.seq);
    }

    expect(listed.at(-1).type).toBe('task.completed');
    await expect.poll(published).toMatchObject(
      listed.map(({ at, agent, ...event }: any) => ({
        ...event,
        ...(agent && { agent }),
        specversion: '1.0',
        id: `${id}:${event.seq}`,
        subject: id,
        time: at,
        project: muster.project,
      })),
    );
  });
});
