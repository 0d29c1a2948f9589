import { describe, expect, it } from 'vitest';
import { MusterClient } from '../../clients/sdk/index.js';
import { lastMessage, planned, step } from '../support/muster.js';
import { startJourney } from './support/journey.js';

describe('the chat', () => {
  it("explains a failed task from its ledger, retries it as the writer's key, and raises its budget only once confirmed", async () => {
    const replies = [
      { reply: 'Its key was refused.', actions: [] },
      { reply: 'It wants more.', actions: [{ action: 'set_max_tokens', value: 900_000 }] },
      { reply: 'I will retry b.', actions: [{ action: 'retry', id: 'b', value: 'Use the new key.' }] },
    ];
    const muster = await startJourney((request) => {
      if (request.agent === 'coordinator') return JSON.stringify(replies.shift());
      const isRefused = request.subtask === 'b' && muster.callsOf('b').length === 1;
      return isRefused ? { status: 401, json: { error: { message: 'No such key.' } } } : 'The sky is green.';
    });
    const { secret, id: key_id } = await muster.post('/keys', { name: 'Ada', role: 'operator' });
    const client = new MusterClient({ url: muster.host.url, apiKey: secret });
    const failed = await muster.run(
      planned([step('a'), step('b', ['a'])], { budget: { max_tokens: 100_000 } }),
    );
    const { id } = failed;

    expect(await client.chat(id, 'Why did it fail?')).toMatchObject({
      reply: 'Its key was refused.',
      key_id,
    });
    expect(lastMessage(muster.callsOf('_chat-1')[0])).toMatch(
      /"id":"b".*No such key\.[^]*The sky is green\./,
    );
    expect(await muster.get(`/tasks/${id}`)).toEqual({
      ...failed,
      event_count: expect.anything(),
      usage: expect.objectContaining({ calls: 2 }),
    });

    expect((await client.chat(id, 'Anything else?')).actions).toMatchObject([{ status: 'proposed' }]);
    expect(lastMessage(muster.callsOf('_chat-2')[0])).toContain('"person":"Why did it fail?"');
    expect((await client.getTask(id)).budget.max_tokens).toBe(100_000);
    await client.confirmChatAction(id, 2, 1);

    expect((await client.chat(id, 'Please retry it.')).actions).toMatchObject([{ status: 'done' }]);
    expect(await muster.finished(id)).toMatchObject({
      status: 'completed',
      budget: { max_tokens: 900_000 },
      usage: { calls: 5 },
    });
    expect(lastMessage(muster.callsOf('b')[1])).toContain('Use the new key.');
    const audit = () =>
      muster.get('/audit').then(({ items }) => items.filter(({ target }: any) => target.chat_turn));
    await expect.poll(audit).toMatchObject([
      {
        action: 'retrySubtask',
        key: { id: key_id },
        status: 200,
        target: { subtask_id: 'b', chat_turn: '3' },
      },
      { action: 'changeBudget', key: { id: key_id }, status: 200, fields: { max_tokens: 900_000 } },
    ]);
  });
});
