import { expect } from 'vitest';
import { MusterClient, type Claim, type FinishRequest } from '../../../clients/sdk/index.js';
import { APPROVE, planned, startMuster, step, type Script } from '../../support/muster.js';

export const CLAUDE = {
  name: 'claude-code',
  adapter: 'claude-code',
  version: '1.0',
  capabilities: ['cost' as const],
};
export const CODEX = {
  name: 'codex',
  adapter: 'codex',
  version: '1.0',
  capabilities: ['streaming' as const],
};

export const SMALL = { runner: { max_tokens: 50_000, max_usd: 1 } };

const SPENT = { input_tokens: 900, output_tokens: 100, cost_usd: 0.25, model: 'm', complete: true };

/** A server with a runner's key, and the agent `outside`. */
export async function startWithAgent(
  definition: object = {},
  script: Script = () => APPROVE,
  environment = {},
) {
  const muster = await startMuster(script, environment);
  const { secret, id } = await muster.post('/keys', { name: 'laptop', role: 'runner' });
  await muster.put('/agents/outside', { role: 'code', prompt: 'Be brief.', runner: 'any', ...definition });
  return Object.assign(muster, {
    runnerKey: secret as string,
    runnerKeyId: id as string,
    start: async (more: object = {}, subtask: object = {}): Promise<string> =>
      (await muster.post('/tasks', planned([step('a', [], { agent: 'outside', ...subtask })], more))).id,
    /** Lets time pass, and has the task notice. */
    async pass(id: string, seconds: number) {
      await muster.until(id, ({ subtasks }) => subtasks.some(({ status }: any) => status === 'blocked'));
      muster.skip(seconds * 1_000);
      await muster.post(`/tasks/${id}/resume`);
    },
  });
}

/** A runner whose every request the test makes itself. It is online once this resolves. */
export async function runnerByHand(muster: { url: string; runnerKey: string }, offerings: object = {}) {
  const client = () => new MusterClient({ url: muster.url, apiKey: muster.runnerKey, maxRetries: 0 });
  const profile = { name: 'laptop', programs: [CLAUDE], labels: [], slots: 1, runs: [], ...offerings };
  const poll = async (more = {}) => (await client().pollRunner({ ...profile, ...more })).claim;
  await poll({ runs: ['busy'] });

  async function claim() {
    let claimed: Claim | null = null;
    await expect.poll(async () => (claimed = await poll()), { interval: 10 }).not.toBeNull();
    const { run_id, token, order: hash, ...rest } = claimed! as Claim;
    const transfers = (downloads: string[]) => client().createTransfers(run_id, { token, downloads });
    const order = (await (await fetch((await transfers([hash])).downloads[0]!)).json()) as any;
    const end = (outcome: FinishRequest['outcome'], spent = {}) =>
      client().finishRun(run_id, { token, outcome, spent: { ...SPENT, ...spent }, isolation: 'none' });
    const upload = (text: string) => client().uploadResult(run_id, token, new Uint8Array(Buffer.from(text)));
    return {
      ...rest,
      run_id,
      order,
      transfers,
      end,
      upload,
      beat: async () => (await client().sendHeartbeat(run_id, { token })).stop,
      finish: async (result: object, spent = {}) =>
        end(
          {
            result: await upload(
              JSON.stringify({ v: 1, answer: 'Done.', tools: [], changes: [], ...result }),
            ),
          },
          spent,
        ),
    };
  }

  /** Claims the next run, and says that it has begun. */
  async function begin() {
    const run = await claim();
    expect(await run.beat()).toBe(false);
    return run;
  }
  return { poll, claim, begin };
}

export const changes = (files: Record<string, string | null>) => ({
  changes: Object.entries(files).map(([path, text]) => ({
    path,
    base64: text && btoa(text),
    executable: false,
  })),
});
