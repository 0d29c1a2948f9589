import { describe, expect, it } from 'vitest';
import { call, lastMessage, delegate, planned, step, subtask } from '../support/muster.js';
import { cached, cacheOf, echo, startCaching } from './support.js';

const ONE = planned([cached('a')]);

describe('a cached subtask', () => {
  it('runs again only if what it depends on has changed, and shows what that saved', async () => {
    const muster = await startCaching(echo, { MODEL_DEFAULT: 'gpt-6-luna' });
    const diamond = (left: string, more = {}) =>
      planned(
        [cached('left', [], { instructions: left }), cached('right'), cached('join', ['left', 'right'])],
        more,
      );
    const first = await muster.run(diamond('Do this.'));

    const second = await muster.run(diamond('Do this.', { budget: { max_tokens: 1 }, priority: 3 }));

    expect(muster.callersIn(second)).toEqual([]);
    expect(second).toMatchObject({ result: first.result, models: first.models, usage: { calls: 0 } });
    expect(subtask(first, 'join').cache.status).toBe('stored');
    expect(subtask(second, 'join').cache).toMatchObject({ status: 'hit', saved: { hits: 1, tokens: 15 } });
    expect(second.cache_saved).toMatchObject({ hits: 3, tokens: 45, cost_usd: first.usage.cost_usd });
    expect(first.usage.cost_usd).toBeGreaterThan(0);
    expect(await cacheOf(muster, 'subtasks')).toMatchObject({
      entries: 3,
      misses: 3,
      saved: second.cache_saved,
    });
    expect(await muster.callers(diamond('Do that.'))).toEqual(['join', 'left']);
    expect(await muster.callers(diamond('Do this. Please.'))).toEqual(['left']);
  });

  it('is keyed by its goal, files, agent, templates and model', async () => {
    const muster = await startCaching(echo);
    const own = planned([cached('a', [], { agent: 'own' })]);
    const files = (...contents: string[]) =>
      contents.map((content) => ({ path: `${content[0]}.md`, content }));
    const changes: (() => Promise<unknown> | object)[] = [
      () => muster.put('/templates/tone', { text: 'Be kind.' }),
      () => muster.put('/templates/title_goal', { text: 'The aim' }),
      () => muster.put('/agents/own', { role: 'analysis', prompt: '{{ templates.tone }}', model: 'other' }),
      () => Object.assign(own, { goal: 'Another goal' }),
      () => Object.assign(own, { files: files('a1', 'b1') }),
      () => Object.assign(own, { files: files('a1', 'b2') }),
    ];
    await muster.put('/templates/tone', { text: 'Be brief.' });
    await muster.put('/agents/own', { role: 'analysis', prompt: '{{ templates.tone }}' });
    await muster.run(own);

    for (const change of changes) {
      await change();
      expect([await muster.callers(own), await muster.callers(own)], String(change)).toEqual([['a'], []]);
    }
    await muster.put('/agents/unrelated', { role: 'analysis', prompt: 'Other.' });
    expect(await muster.callers({ ...own, files: files('b2', 'a1') })).toEqual([]);
  });

  it('is not stored if it failed, or took in or did more than its key says', async () => {
    const muster = await startCaching((request) => {
      if (request.subtask === 'fails') return { status: 400, json: { error: { message: 'No.' } } };
      if (request.body.messages.length > 2 || request.agent === 'research') return 'Done.';
      if (request.subtask === 'refused')
        return lastMessage(request).includes('Go on.') ? 'Done.' : { refusal: 'I will not.' };
      if (request.subtask === 'delegates') return { toolCalls: [delegate('research', 'Help.')] };
      if (request.subtask === 'reads') return call('read_context');
      return request.subtask === 'writes' ? call('send_message', { to: 'mailed', body: 'Hi.' }) : 'Done.';
    });
    const ids = ['fails', 'refused', 'delegates', 'reads', 'writes'];
    const blocked = await muster.run(planned([...ids.map((id) => cached(id)), cached('mailed', ['writes'])]));
    await muster.post(`/escalations/${blocked.open_escalations[0].id}/resolve`, { answer: 'Go on.' });

    const task = await muster.finished(blocked.id);

    const reasons = task.subtasks.flatMap(({ id, cache }: any) => (cache ? [[id, cache.reason]] : []));
    expect(Object.fromEntries(reasons)).toEqual({
      refused: 'A person answered it.',
      delegates: 'It called delegate, which reaches beyond the subtask.',
      reads: 'It called read_context, which reaches beyond the subtask.',
      writes: 'It called send_message, which reaches beyond the subtask.',
      mailed: 'It had mail.',
    });
    expect((await cacheOf(muster, 'subtasks')).entries).toBe(0);
  });

  it('is passed by when it has mail, in a fork, and when its task says so', async () => {
    const muster = await startCaching(echo);
    const chain = planned([cached('a'), cached('b', ['a'])]);
    expect(await muster.callers({ ...chain, cache: false })).toEqual(['a', 'b']);
    expect((await cacheOf(muster, 'subtasks')).entries).toBe(0);
    const first = await muster.run(chain);

    const { id } = await muster.post('/tasks', { ...chain, paused: true });
    await muster.post(`/tasks/${id}/messages`, { to: 'b', body: 'Mind this.' });
    await muster.post(`/tasks/${id}/resume`);
    const fork = await muster.post(`/tasks/${first.id}/subtasks/a/fork`, {});

    expect(muster.callersIn(await muster.finished(id))).toEqual(['b']);
    expect(muster.callersIn(await muster.finished(fork.id))).toEqual(['b']);
    expect(await muster.callers({ ...chain, cache: false })).toEqual(['a', 'b']);
  });

  it('really runs again after a rollback, and the new result takes the place of the old', async () => {
    const muster = await startCaching((request) => (request.subtask === 'a' ? 'A.' : request.execution));
    const chain = planned([cached('a'), cached('b', ['a'])]);
    await muster.run(chain);
    const hit = await muster.run(chain);

    await muster.post(`/tasks/${hit.id}/subtasks/a/rollback`);
    expect((await cacheOf(muster, 'subtasks')).entries).toBe(1);
    await muster.post(`/tasks/${hit.id}/resume`);
    const redone = await muster.finished(hit.id);

    expect(muster.callersIn(redone)).toEqual(['b']);
    expect((await muster.run(chain)).result.output).toBe(redone.result.output);
  });

  it('keeps its hit when its worker fails, though the cache is cleared meanwhile', async () => {
    const muster = await startCaching(echo);
    const first = await muster.run(ONE);
    muster.failWrites(({ body }) => body.includes('"status":"hit"'));
    const { id } = await muster.post('/tasks', ONE);
    await expect.poll(() => muster.errors.length).toBeGreaterThan(0);

    await muster.delete('/cache');
    muster.failWrites(() => false);
    await muster.restart();

    expect((await muster.finished(id)).result).toEqual(first.result);
    expect(muster.model.requests).toHaveLength(1);
    expect((await cacheOf(muster, 'subtasks')).saved.hits).toBe(1);
    muster.errors.length = 0;
  });

  it('belongs to one project, expires, and costs nothing where it is not asked for', async () => {
    const muster = await startCaching(echo);
    const written: string[] = [];
    muster.failWrites(({ partition, body }) => written.push(partition + body) < 0);
    await muster.run(planned([step('a')]));
    expect(written.filter((text) => text.includes('cache'))).toEqual([]);

    await muster.run(ONE);
    const { key } = await muster.post('/projects', { name: 'other' });
    const headers = { authorization: `Bearer ${key.secret}` };
    const { body: theirs } = await muster.request('POST', '/tasks', ONE, headers);
    await expect.poll(() => muster.callersIn(theirs)).toEqual(['a']);

    muster.skip(29 * 86_400_000);
    expect(await muster.callers(ONE)).toEqual([]);
    muster.skip(2 * 86_400_000);
    expect(await muster.callers(ONE)).toEqual(['a']);
  });
});
