import { generateKeyPairSync } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { MusterClient } from '../../clients/sdk/index.js';
import { APPROVE, call, delegate, planned, startMuster, step, turnOf, write } from '../support/muster.js';
import { BROKEN, CHECKS, SUM, TEST } from '../support/sum-project.js';
import { cached } from './support.js';

const ROUTE = '/training-examples';
const idsOf = (items: any[]) => items.map(({ metadata }) => metadata.subtask_id);

describe('the export of training data', () => {
  it('gives each conversation exactly as the model had it, and what came of it', async () => {
    const muster = await startMuster((request) => {
      const turn = turnOf(request);
      if (request.agent === 'reviewer') return turn === 0 ? 'It looks fine.' : APPROVE;
      if (request.subtask === '_mend-1') return turn === 0 ? write({ 'sum.mjs': SUM }) : 'Mended.';
      if (request.subtask !== 'write') return 'A remark. '.repeat(40);
      const moves = [
        { toolCalls: [...call('read_file', { path: TEST.path }).toolCalls, delegate('analysis', 'Think.')] },
        write({ 'sum.mjs': BROKEN }),
      ];
      return moves[turn] ?? 'Written.';
    });
    const body = planned([step('write', [], { agent: 'code' })], {
      files: [TEST],
      checks: CHECKS,
      paused: true,
    });
    const { id } = await muster.post('/tasks', body);
    await muster.post(`/tasks/${id}/messages`, { to: 'write', body: 'Keep it short.' });
    await muster.post(`/tasks/${id}/resume`);
    await muster.finished(id);
    await muster.post(`/tasks/${id}/rate`, { score: 4 });

    const { items, skipped } = await muster.get(ROUTE);

    expect([items.length, skipped]).toEqual([5, 0]);
    for (const { messages, tools, metadata } of items) {
      const { body: sent } = muster.callsOf(metadata.subtask_id).at(-1)!;
      expect(messages.slice(0, -1)).toEqual(
        sent.messages.map((one: any) => ({ ...one, content: one.content ?? '' })),
      );
      expect(messages.at(-1).role).toBe('assistant');
      expect(tools).toEqual(sent.tools);
    }
    const outcomeOf = (name: string) => items[idsOf(items).indexOf(name)].metadata.outcome;
    const common = { completed: true, task_status: 'completed', rating: 4 };
    expect(outcomeOf('write')).toEqual({
      ...{ ...common, released: false, review: null, assurance: null },
      checks: [{ name: 'tests', passed: false }],
    });
    expect(outcomeOf('_mend-1')).toEqual({
      ...{ ...common, released: true, review: 'approve', assurance: 'user_checks' },
      checks: [{ name: 'tests', passed: true }],
    });
    expect(idsOf((await muster.get(`${ROUTE}?agent=code&released=true`)).items)).toEqual(['_mend-1']);
  });

  it('pages through archived tasks too, by its filters, and leaves out hits and deleted tasks', async () => {
    const muster = await startMuster(() => 'Done.');
    const client = new MusterClient({ url: muster.url, apiKey: muster.key });
    const exported = async (query: object) => {
      const items = [];
      for await (const item of client.iterateTrainingExamples({ limit: 1, ...query })) items.push(item);
      return idsOf(items);
    };
    const first = await muster.run(planned([cached('a'), step('b', ['a'])]));
    await muster.delete(`/tasks/${(await muster.run(planned([step('gone')]))).id}`);
    await muster.put('/project/retention', { archive_after_days: 1, delete_after_days: null });
    muster.skip(2 * 86_400_000);
    await muster.tidy();
    const later = await muster.run(planned([cached('a'), step('c', ['a'])]));

    expect(await exported({})).toEqual(['a', 'b', 'c']);
    expect(await exported({ task_id: first.id })).toEqual(['a', 'b']);
    expect(await exported({ since: later.created_at })).toEqual(['c']);
    expect(await exported({ released: false })).toEqual([]);
    await expect(exported({ task_id: 'task_none' })).rejects.toMatchObject({ code: 'not_found' });
    await expect(exported({ since: 'Monday' })).rejects.toMatchObject({ code: 'invalid_input' });
  });

  it('does not count as released a draft that a person rejected', async () => {
    const muster = await startMuster(() => 'A draft.');
    const round = [
      step('write'),
      { id: 'ok', approval: 'Good?', on_reject: 'continue', depends_on: ['write'] },
    ];
    const repeat = { max: 2, until: 'subtasks.ok.output == "approve"' };
    await muster.put('/workflows/agree', { subtasks: [{ id: 'agree', repeat, subtasks: round }] });
    const { id } = await muster.post('/tasks', { workflow: 'agree' });

    for (const answer of ['Shorter.', 'approve'])
      await muster.post(`/escalations/${(await muster.settled(id)).open_escalations[0].id}/resolve`, {
        answer,
      });
    await muster.finished(id);

    expect(idsOf((await muster.get(`${ROUTE}?released=true`)).items)).toEqual(['agree--2--write']);
  });

  it('takes secrets out of prompts, arguments and replies', async () => {
    const token = `ghp_${'a1B2'.repeat(9)}`;
    const awsSecret = 'k9Zq3Lw8Xv2Rt7Yp'.repeat(3).slice(0, 40);
    const pem = generateKeyPairSync('rsa', { modulusLength: 1024 })
      .privateKey.export({ type: 'pkcs1', format: 'pem' })
      .toString();
    const muster = await startMuster((request) =>
      turnOf(request) === 0
        ? call('search_files', { query: pem })
        : `Naïve: I used ${token} and ${awsSecret}.`,
    );
    await muster.run(
      planned([step('a')], {
        goal: `Sign in with ${token}\nAWS_SECRET_ACCESS_KEY=${awsSecret}\n${JSON.stringify({ private_key: pem })}`,
      }),
    );

    const { items } = await muster.get(ROUTE);

    const [{ messages, metadata }] = items;
    for (const secret of [token, awsSecret.slice(-10), awsSecret.slice(0, 10), pem.split('\n')[2]!])
      expect(JSON.stringify(items)).not.toContain(secret);
    expect(messages.at(-1).content).toMatch(/^Naïve: I used \[redacted GITHUB_TOKEN] and \[redacted \w+]\.$/);
    expect(JSON.parse(messages[2].tool_calls[0].function.arguments).query).toContain('[redacted PrivateKey]');
    expect(metadata.redactions).toBe(4);
  });
});
