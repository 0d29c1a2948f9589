import { describe, expect, it } from 'vitest';
import { UNTRUSTED } from '../../shared/agents/tools/untrusted.js';
import { call, deferred, hang, planned, startMuster, step, subtask, turnOf } from '../support/muster.js';

type Muster = Awaited<ReturnType<typeof startMuster>>;

const OVERFLOW = { status: 400, json: { error: { message: 'The prompt is too long.' } } };
const FILES = Array.from({ length: 24 }, (_, index) => ({
  path: `${index}.txt`,
  content: `File ${index} begins. ${'word '.repeat(600)}File ${index} ends.`,
}));

/** As a provider reads a request, and open at the end. */
const textOf = ({ body }: any): string => JSON.stringify([body.tools, body.messages]).slice(0, -2);

/** The numbers of the requests that do not begin with all of the one before. */
const breaksIn = (requests: readonly any[]): number[] =>
  requests.flatMap((request, index) =>
    index > 0 && !textOf(request).startsWith(textOf(requests[index - 1])) ? [index] : [],
  );

function expectPairedCalls({ body: { messages } }: any): void {
  const expected = messages.flatMap((message: any) =>
    message.role === 'tool' ? [] : [message.role, ...(message.tool_calls ?? []).map(({ id }: any) => id)],
  );
  expect(messages.map((message: any) => message.tool_call_id ?? message.role)).toEqual(expected);
  expect(expected.slice(0, 3).join()).toMatch(/^system,user(,assistant)?$/);
}

/** Reads the files one after another, going by the last that it was shown. */
function readOn({ body }: any) {
  const last = /File (\d+) begins/.exec(body.messages.findLast(({ role }: any) => role === 'tool')?.content);
  const next = last ? Number(last[1]) + 1 : 0;
  return next < FILES.length ? call('read_file', { path: `${next}.txt` }) : 'All read.';
}

async function startReading(muster: Muster, agent: object = {}): Promise<string> {
  const tools = ['read_file', 'escalate'];
  await muster.put('/agents/reader', { role: 'analysis', prompt: 'Read.', tools, max_turns: 50, ...agent });
  return (await muster.post('/tasks', planned([step('a', [], { agent: 'reader' })], { files: FILES }))).id;
}

async function answer(muster: Muster, id: string, text: string): Promise<void> {
  await muster.until(id, ({ status }) => status === 'blocked');
  const { items } = await muster.get('/escalations?status=open');
  await muster.post(`/escalations/${items[0].id}/resolve`, { answer: text });
}

async function stepsOf(muster: Muster, task: any): Promise<any[]> {
  return (await muster.get(`/tasks/${task.id}/executions/${subtask(task, 'a').execution_id}`)).steps;
}

describe("a prompt's prefix", () => {
  it('is the same in all subtasks and tasks of an agent, and siblings share all up to their own names', async () => {
    const muster = await startMuster(({ subtask: id }) => `What ${id} found.`);
    const fan = [step('root'), step('left', ['root']), step('right', ['root'])];

    await muster.run(planned(fan));
    await muster.run(planned(fan, { goal: 'Another goal', files: FILES }));

    const openings = muster.model.requests.map((request) => textOf(request).split('# Goal')[0]);
    expect(openings).toHaveLength(6);
    expect(new Set(openings).size).toBe(1);
    expect(openings[0]).toMatch(/read_file.*delegate.*"system".*# Your team/);
    const [left, right] = ['left', 'right'].map((id) => textOf(muster.callsOf(id)[0]).split('# Other')[0]);
    expect(left).toContain('What root found.');
    expect(left).toBe(right);
  });

  it('holds from turn to turn, across a wait, mail, a lower budget and a restart', async () => {
    const muster = await startMuster((request) => {
      if (request.subtask !== 'a') return 'Done.';
      const turns = [
        call('delegate', { agent: 'analysis', instructions: 'Help.' }),
        call('escalate', { question: 'Which?' }),
        call('list_files'),
      ];
      return turns[turnOf(request)] ?? 'Done.';
    });

    const { id } = await muster.post('/tasks', planned([step('a'), step('b', ['a'])]));
    await muster.until(id, ({ status }) => status === 'blocked');
    await muster.post(`/tasks/${id}/messages`, { to: 'a', body: 'Mind the gap.' });
    // A subtask that began with this little would not be told of the tools for teams.
    await muster.post(`/tasks/${id}/budget`, { max_tokens: 90_000 });
    await muster.restart();
    await answer(muster, id, 'The first.');

    expect((await muster.finished(id)).status).toBe('completed');
    expect(muster.callsOf('a')).toHaveLength(4);
    expect(textOf(muster.callsOf('a').at(-1))).toMatch(/has finished.*The first.*Mind the gap/);
    expect(breaksIn(muster.callsOf('a'))).toEqual([]);
  });

  it('costs less where the provider had it cached, and is reserved as if it were all written there', async () => {
    const usage = { input: 1_000, cached: 800, written: 100, output: 10 };
    const muster = await startMuster(
      (request) => (request.subtask === 'a' ? { text: 'Done.', usage } : hang(request)),
      { MODEL_PRICES: 'test-model=10/0/1/20' },
    );

    const task = await muster.run(planned([step('a')]));
    const lost = await muster.run(planned([step('b', [], { max_attempts: 1, timeout_seconds: 0.5 })]));

    const charged = { input_tokens: 1_000, cached_input_tokens: 800, cost_usd: 0.0038 };
    expect(task.usage).toMatchObject(charged);
    expect((await stepsOf(muster, task)).at(-1).usage).toMatchObject(charged);
    expect((await muster.get('/spend')).total.cached_input_tokens).toBe(800);
    expect(lost.usage.input_tokens).toBeGreaterThan(0);
    expect(lost.usage.cost_usd).toBeCloseTo((lost.usage.input_tokens * 20) / 1e6, 9);
  });
});

describe('a long loop', () => {
  it("is compacted seldom, keeps its instructions and a person's words, and is resumed as it was", async () => {
    const interrupted = deferred<void>();
    const muster = await startMuster((request) => {
      const count = muster.model.requests.length;
      if (count === 20) return (interrupted.resolve(), hang(request));
      return count === 1 ? call('escalate', { question: 'Which order?' }) : readOn(request);
    });

    const id = await startReading(muster, { compact_at_tokens: 8_000 });
    await muster.until(id, ({ status }) => status === 'blocked');
    await muster.post(`/tasks/${id}/messages`, { to: 'a', body: 'Mind the gap.' });
    await answer(muster, id, 'Upwards.');
    await interrupted.promise;
    await muster.restart();
    const task = await muster.finished(id);

    const { requests } = muster.model;
    expect(task.result.output).toBe('All read.');
    // The question, the files, the answer, and the one call that the restart cut off.
    expect(requests).toHaveLength(1 + FILES.length + 1 + 1);
    expect(textOf(requests[20])).toBe(textOf(requests[19]));
    expect(breaksIn(requests)).toEqual([11, 19]);
    expect(Math.max(...requests.map((request) => textOf(request).length))).toBeLessThan(38_000);
    requests.forEach(expectPairedCalls);

    const [trusted, log] = requests.at(-1)!.body.messages[1].content.split(UNTRUSTED);
    expect(trusted.startsWith(requests[0]!.body.messages[1].content)).toBe(true);
    expect(trusted).toMatch(/Which order\?.*Upwards\.[^]*Mind the gap/);
    expect(trusted).not.toContain('begins');
    expect(log).toMatch(/read_file {"path":"9.txt"} -> File 9 begins/);

    const steps = await stepsOf(muster, task);
    const compactions = steps.filter(({ type }) => type === 'compaction');
    expect(compactions).toHaveLength(2);
    expect(trusted + UNTRUSTED + log).toContain(compactions[1].text);
    expect(steps.at(-1).cut_bytes).toBeGreaterThan(40_000);
    const { items } = await muster.get(`/training-examples?task_id=${id}`);
    expect(JSON.stringify(items[0].messages)).toMatch(/File 0 ends.*File 23 ends/);
  });

  it("learns from a provider's refusal how much fits, and goes on in large steps", async () => {
    const fits = (request: any): boolean => textOf(request).length < 30_000;
    const muster = await startMuster((request) => (fits(request) ? readOn(request) : OVERFLOW));

    const task = await muster.finished(await startReading(muster));

    const answered = muster.model.requests.filter(fits);
    expect(task.result.output).toBe('All read.');
    expect(muster.model.requests.length - answered.length).toBe(1);
    expect(answered).toHaveLength(FILES.length + 1);
    expect(breaksIn(answered).length).toBeLessThanOrEqual(4);
    expect(textOf(answered.at(-1))).toContain('# Your subtask\\nDo a.');
    expect(textOf(answered.at(-1))).not.toContain('characters left out');
    answered.forEach(expectPairedCalls);
  });

  it('keeps the goal and the instructions of a brief that had to be cut, and cuts it only once', async () => {
    const fits = (request: any): boolean => textOf(request).length < 16_000;
    const muster = await startMuster((request) => {
      if (request.subtask === 'big') return 'x'.repeat(60_000);
      if (!fits(request)) return OVERFLOW;
      return turnOf(request) < 3 ? call('search_files', { text: `none ${turnOf(request)}` }) : 'Done.';
    });

    const files = [{ path: 'AGENTS.md', content: 'Be careful. '.repeat(900) }];
    const task = await muster.run(planned([step('big'), step('a', ['big'])], { files }));

    const answered = muster.callsOf('a').filter(fits);
    expect(task.result.output).toBe('Done.');
    expect(textOf(answered[0])).toMatch(/left out.*# Goal\\nA goal.*left out.*Do a\./);
    expect(answered).toHaveLength(4);
    expect(breaksIn(answered)).toEqual([]);
  });
});
