import { describe, expect, it } from 'vitest';
import { MusterClient } from '../../clients/sdk/index.js';
import { CONTEXT_LIMITS } from '../../shared/context/entry.js';
import { keys } from '../../shared/core/keys.js';
import type { Records } from '../../shared/ports/storage.js';
import { apiOf } from '../support/api.js';
import { call, lastMessage, planned, startMuster, step, turnOf } from '../support/muster.js';

const DAY_MS = 86_400_000;

describe('the shared context', () => {
  it('loses no increment of writers who race, and never gives a version to two values', async () => {
    const { url, key } = await startMuster(() => '');
    const client = new MusterClient({ url, apiKey: key });
    await client.setContext('n', { value: '0' });
    const increment = async (): Promise<unknown> => {
      const { value, version } = await client.getContext('n');
      return client
        .setContext('n', { value: String(Number(value) + 1), if_version: version })
        .catch((error) => (expect(error.code).toBe('version_conflict'), increment()));
    };

    await Promise.all(Array.from({ length: 8 }, increment));

    expect(await client.getContext('n')).toMatchObject({
      value: '8',
      version: 9,
      updated_by: { key_id: 'owner' },
    });
    await expect(client.deleteContext('n', { if_version: 8 })).rejects.toMatchObject({ status: 409 });
    await client.deleteContext('n', { if_version: 9 });
    expect((await client.listContext()).items).toEqual([]);
    await expect(client.setContext('n', { value: '', if_version: 10 })).rejects.toThrow('does not exist');
    expect(await client.setContext('n', { value: '', if_version: 0 })).toMatchObject({ version: 11 });
  });

  it('gives a repeated request its first answer for a day, whatever has been written since', async () => {
    const muster = await startMuster(() => '');
    const client = new MusterClient({ url: muster.url, apiKey: muster.key });
    const write = () => client.setContext('k', { value: 'first' }, { idempotencyKey: 'w' });
    const remove = () => client.deleteContext('k', { if_version: 1 }, { idempotencyKey: 'd' });
    const [first, twin] = await Promise.all([write(), write()]);
    await remove();
    await client.setContext('k', { value: 'last' });
    await muster.tidy();

    expect([twin, await write(), await remove()]).toEqual([first, first, { key: 'k', deleted: true }]);
    expect(await client.getContext('k')).toMatchObject({ value: 'last', version: 3 });

    muster.skip(2 * DAY_MS);
    await muster.tidy();
    expect(await write()).toMatchObject({ version: 4 });
  });

  it('refuses what is past its limits, and keeps values out of the audit log and other projects', async () => {
    const muster = await startMuster(() => '');
    const refusalOf = async (key: string, body: object) => {
      const { status, body: problem } = await muster.request('PUT', `/context/${key}`, body);
      return `${status} ${problem.detail}`;
    };
    const largest = '"'.repeat(CONTEXT_LIMITS.valueBytes);
    await muster.put('/context/large', { value: largest });
    await muster.put('/context/secret', { value: 'confidential' });

    expect(await refusalOf('large', { value: `${largest}é` })).toMatch(/^413 .* 16386 bytes/);
    expect(await refusalOf('large', { value: '\u0000' })).toMatch(/^400 .* control character/);
    expect(await refusalOf('large', { value: 1 })).toMatch(/^400 value: /);
    expect(await refusalOf('a.b', { value: '' })).toMatch(/^400 .* letters, digits/);
    expect(await muster.get('/context/large')).toMatchObject({ value: largest, version: 1 });
    expect(JSON.stringify(await muster.get('/audit'))).not.toContain('confidential');
    const stranger = apiOf(muster, (await muster.post('/projects', { name: 'other' })).key.secret);
    expect((await stranger.get('/context')).items).toEqual([]);

    const record = (await muster.ports.records.get({ partition: keys.context('default'), sort: 'secret' }))!;
    for (let index = 2; index < CONTEXT_LIMITS.keys; index++)
      await muster.ports.records.put({ ...record, sort: `k${index}` });
    expect(await refusalOf('more', { value: '' })).toMatch(/^413 .* 256 keys/);
    await muster.put('/context/k2', { value: 'A key that is there can still be written.' });
    await muster.delete('/context/k3');
    await muster.put('/context/more', { value: '' });
  });

  it('tells a blind agent nothing, not even by a conflict, though it was granted the tools', async () => {
    const turns = [
      call('read_context', { scope: 'project' }),
      call('write_context', { key: 'k', value: '', if_version: 0, scope: 'project' }),
    ];
    const muster = await startMuster((request) => turns[turnOf(request)] ?? 'Done.');
    await muster.put('/context/k', { value: 'confidential' });
    await muster.put('/agents/apart', {
      role: 'analysis',
      prompt: 'Work alone.',
      blind: true,
      tools: ['read_context', 'write_context'],
    });

    await muster.run(planned([step('a', [], { agent: 'apart' })]));

    const refusal = expect.stringContaining('you cannot use the shared context');
    expect(muster.model.requests.slice(1).map(lastMessage)).toEqual([refusal, refusal]);
    expect(JSON.stringify(muster.model.requests.at(-1)?.body)).not.toContain('confidential');
  });

  it("erases a task's store with the task, and keeps what it gave the project", async () => {
    const turns = [
      call('write_context', { key: 'not/a key', value: 'v' }),
      call('write_context', { key: 'k', value: 'one' }),
      call('write_context', { key: 'k', value: { two: 2 } }),
      call('write_context', { key: 'k', value: 'kept', scope: 'project' }),
      call('read_context'),
    ];
    const muster = await startMuster((request) => turns[turnOf(request)] ?? lastMessage(request));
    const { id, result } = await muster.run(planned([step('a')]));
    const partitions = [keys.context('default', id), keys.contextReceipts('default', id)];
    const sizesIn = (records: Records) =>
      Promise.all(partitions.map(async (name) => (await records.query(name)).length));
    expect(lastMessage(muster.model.requests[1])).toContain('use 1 to 100 letters');
    expect(result.output).toContain('k: "{\\"two\\":2}"');
    expect(await sizesIn(muster.ports.records)).toEqual([1, 1]);

    await muster.delete(`/tasks/${id}`);
    expect((await muster.request('GET', `/tasks/${id}/context/k`)).status).toBe(404);
    muster.skip(DAY_MS);
    await muster.tidy();

    expect(await sizesIn(muster.ports.records)).toEqual([0, 0]);
    expect(await muster.get('/context/k')).toMatchObject({ value: 'kept' });
  });
});
